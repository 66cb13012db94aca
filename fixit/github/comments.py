"""Comments that are written once, and edited from then on."""

from dataclasses import dataclass
from typing import Self

from msgspec import Struct

from fixit.github.api import Api
from fixit.github.errors import Refused


class _User(Struct, frozen=True):
    login: str = ""


class _Comment(Struct, frozen=True):
    id: int
    html_url: str = ""
    body: str = ""
    user: _User | None = _User()  # None for a deleted account


@dataclass(frozen=True)
class Thread:
    api: Api
    path: str
    edit_path: str

    @classmethod
    def on_pull(cls, api: Api, number: int) -> Self:
        return cls(api, f"issues/{number}/comments", "issues/comments")

    @classmethod
    def on_diff(cls, api: Api, number: int) -> Self:
        return cls(api, f"pulls/{number}/comments", "pulls/comments")

    @classmethod
    def on_commit(cls, api: Api, commit: str) -> Self:
        return cls(api, f"commits/{commit}/comments", "comments")

    def write(self, marker: str, text: str, **place: object) -> str:
        """The address of the comment that starts with the marker, made if there is none."""
        if (edited := self.edit(marker, text)) is not None:
            return edited
        return self.api.post(self.path, _Comment, body=f"{marker}\n{text}", **place).html_url

    def edit(self, marker: str, text: str) -> str | None:
        comments = self.api.items(self.path, list[_Comment])
        marked = (each for each in comments if each.body.startswith(marker))
        if not (ours := next(filter(self._is_ours, marked), None)):
            return None
        if ours.body != (body := f"{marker}\n{text}"):
            self.api.patch(f"{self.edit_path}/{ours.id}", body=body)
        return ours.html_url

    def retire(self, prefix: str, keep: str, text: str) -> None:
        """Replace the comments whose markers start with `prefix`, but for the one marked `keep`."""
        for each in self.api.items(self.path, list[_Comment]):
            is_older = each.body.startswith(prefix) and not each.body.startswith(keep)
            if is_older and self._is_ours(each):
                self.api.patch(f"{self.edit_path}/{each.id}", body=text)

    def _is_ours(self, comment: _Comment) -> bool:
        """Anyone can write the marker."""
        if comment.user is None:
            return False
        if comment.user.login.endswith("[bot]"):  # whose token cannot ask for its own name
            return True
        try:
            return comment.user.login in ("", self.api.get("/user", _User).login)
        except Refused:
            return not comment.user.login
