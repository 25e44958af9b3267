"""Functions of a step and the run so far: which tools fit, where a value came from, and how sure the model was."""
