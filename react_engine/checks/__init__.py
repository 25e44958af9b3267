"""Pure functions of a step and the run so far: where a value came from, and whether an answer can be believed."""
