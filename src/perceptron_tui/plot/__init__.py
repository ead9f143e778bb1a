"""Where rows and boundaries fall in a picture."""
