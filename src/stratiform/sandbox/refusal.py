class Refusal(Exception):
    """The sandbox will not start, or will not run a command. The message is one line for the user."""
