"""Pull requests."""

from contextlib import suppress

from fixit.github.api import Api
from fixit.github.errors import GitHubError, Refused
from fixit.github.shapes import Pull, is_same

_TO_DRAFT = """mutation($id: ID!) {
  convertPullRequestToDraft(input: {pullRequestId: $id}) { clientMutationId }
}"""


def from_branch(api: Api, branch: str, state: str = "open") -> list[Pull]:
    """Newest first."""
    owner = api.access.repository.partition("/")[0]
    found = _listed(api, state=state, head=f"{owner}:{branch}")
    # A filter that GitHub does not understand is ignored, and then every pull request comes back.
    return [pull for pull in found if pull.head.ref == branch and state in ("all", pull.state)]


def into_branch(api: Api, branch: str) -> list[Pull]:
    found = _listed(api, state="open", base=branch)
    return [pull for pull in found if pull.base.ref in ("", branch) and pull.state == "open"]


def _listed(api: Api, **query: str) -> list[Pull]:
    """Those from the repository's own branches: a fork can name a branch anything."""
    found = api.items("pulls", list[Pull], **query)
    return [pull for pull in found if is_same(pull.head.repo, api.access.repository)]


def create(api: Api, head: str, base: str, title: str, body: str, draft: bool) -> Pull:
    try:
        return api.post("pulls", Pull, head=head, base=base, title=title, body=body, draft=draft)
    except GitHubError as error:
        if draft and "Draft pull requests are not supported" in error.cause:
            return create(api, head, base, title, body, draft=False)
        # Another job was quicker, or the request worked and its reply was lost.
        may_exist = "already exists" in error.cause or not isinstance(error, Refused)
        if not (existing := from_branch(api, head) if may_exist else []):
            raise
    return update(api, existing[0], title, body, draft)


def update(api: Api, pull: Pull, title: str, body: str, draft: bool) -> Pull:
    if draft and not pull.draft and pull.node_id:
        with suppress(Refused):  # the body says as much
            api.mutate(_TO_DRAFT, id=pull.node_id)
    if body != pull.body:
        api.patch(f"pulls/{pull.number}", title=title, body=body)
    return pull


def close(api: Api, pull: Pull, body: str) -> None:
    api.patch(f"pulls/{pull.number}", state="closed", body=body)
