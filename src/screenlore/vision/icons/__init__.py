"""Finding icons, naming their drawings, matching learnt ones, and reading tooltips."""
