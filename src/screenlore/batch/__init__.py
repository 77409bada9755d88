"""One verb over a folder of images or recordings."""
