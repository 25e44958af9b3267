from .prompt import Prompt, Turn

__all__ = ["Prompt", "Turn"]
