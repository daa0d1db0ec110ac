"""Text that is delivered, but never shown or stored."""

from typing import ClassVar

from .values import Json


class Secret(str):
    """The value of an environment variable. It is written as JSON like any text, and shown as `${NAME}`.

    >>> content = {"key": Secret.of("k-123", "MAILER_KEY")}
    >>> content == {"key": "k-123"}, content, masked(content)["key"]
    (True, {'key': '${MAILER_KEY}'}, '${MAILER_KEY}')
    """

    __slots__ = ("placeholder",)
    placeholder: str
    exists: ClassVar[bool] = False
    """Until the first is made, no content needs to be searched for one."""

    @classmethod
    def of(cls, text: str, variable: str) -> "Secret":
        Secret.exists, secret = True, cls(text)
        secret.placeholder = f"${{{variable}}}"
        return secret

    def __repr__(self) -> str:
        return repr(self.placeholder)


def masked(content: Json) -> Json:
    """With a placeholder for each secret."""
    if not Secret.exists:
        return content
    if isinstance(content, dict):
        return {key: masked(member) for key, member in content.items()}
    if isinstance(content, list):
        return [masked(item) for item in content]
    return content.placeholder if isinstance(content, Secret) else content


def holds_secret(content: Json) -> bool:
    return Secret.exists and masked(content) != content
