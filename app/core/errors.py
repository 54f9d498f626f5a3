"""The one error that is shown to users as it stands."""


class UserError(Exception):
    """Bad input or a refusal. The message is a plain sentence that names the cause."""
