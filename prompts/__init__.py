"""The shipped templates and examples, installed as `react_engine.prompts`."""
