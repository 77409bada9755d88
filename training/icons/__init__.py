"""How the icon recogniser is made. See README.md in this folder."""
