"""The one way by which posts reach an endpoint."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from msd_core.corpus.messages import counted
from msd_core.corpus.text import prepare_text
from msd_core.errors import UserError
from msd_core.models.progress import Progress, Stage
from msd_core.models.prompted.address import KEY_VARIABLE, OPENAI, outside_host, parse_address
from msd_core.models.prompted.answers import CUT_SHORT, answer_scores
from msd_core.models.prompted.prompt import Backend, Messages, Shot
from msd_core.models.prompted.replies import Reply
from msd_core.store.corpora import is_restricted
from msd_core.store.prompts import load_replies, save_reply
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.activity import Event, record
from msd_core.workspace.access.blinding import visible
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.prompting.orders import PromptOrder

_CHARACTERS_PER_TOKEN = 4


class RestrictedError(UserError):
    pass


@dataclass(frozen=True)
class Sending:
    """What would leave this machine."""

    host: str
    encrypted: bool
    posts: int  # To be asked about.
    shots: int  # Training posts that go with them, labels included.
    answered: int  # Posts whose answers are stored already, and which are not sent again.
    tokens: int  # An estimate, of the requests alone.
    sample: str

    @property
    def summary(self) -> str:
        shots = f" and {counted(self.shots, 'labelled training post')} as examples" if self.shots else ""
        return (
            f"This sends {counted(self.posts, 'post')}{shots} to {self.host}: about {self.tokens:,} tokens."
            + (f" Answers to {self.answered:,} more are stored already." if self.answered else "")
            + ("" if self.encrypted else " The connection is not encrypted.")
        )


@dataclass(frozen=True)
class _Request:
    messages: Messages
    shots: list[Shot]
    max_tokens: int | None
    failed_before: bool = False

    def key(self, cut_short: bool = False) -> str:
        """An answer that was cut short stands only under the limit that cut it."""
        asked = [self.messages, self.max_tokens] if cut_short else self.messages
        return hashlib.sha256(json.dumps(asked).encode()).hexdigest()


def destination(order: PromptOrder) -> str | None:
    """The host that posts would go to, unless they stay on this machine."""
    prompt = order.prompt
    return outside_host(parse_address(prompt.base_url), prompt.model) if prompt.base_url else None


def describe_sending(workspace: Workspace, order: PromptOrder) -> Sending | None:
    """What the user has to agree to, if anything. Raises `RestrictedError` where they cannot."""
    if not (host := destination(order)):
        return None
    _check_restriction(workspace, order)
    stored, unasked = _divide(workspace, order)
    if not unasked:
        return None
    address = parse_address(str(order.prompt.base_url))
    if address.url == OPENAI and address.owns_key and not address.key():
        raise UserError(f"OpenAI needs a key, so nothing was sent. Set {KEY_VARIABLE} and start again.")
    characters = sum(len(message["content"]) for request in unasked.values() for message in request.messages)
    return Sending(
        host=host,
        encrypted=address.encrypted or address.loopback,
        posts=len(unasked),
        shots=_count_shots(unasked),
        answered=len(stored),
        tokens=round(characters / _CHARACTERS_PER_TOKEN),
        sample="".join(
            _outgoing(order, text)
            for text in visible(workspace, order.posts().loc[list(unasked)])["text"].head(1)
        ),
    )


def authorise(workspace: Workspace, order: PromptOrder, consent: bool) -> None:
    """Refuse, or log, the sending that `order` involves."""
    require(workspace, Action.MANAGE, order.corpus)
    if order.prompt.backend is not Backend.ENDPOINT:
        return
    if (sending := describe_sending(workspace, order)) and not consent:
        raise UserError(
            f"{sending.summary} Nothing was sent: that needs your agreement, or --yes in a script."
        )
    if unasked := _divide(workspace, order)[1]:
        host = destination(order) or "this machine"
        what = f"{counted(len(unasked), 'post')} and {counted(_count_shots(unasked), 'shot')}"
        record(workspace, Event.LLM, order.corpus, f"{what} to {order.prompt.model} on {host}")


def ask_endpoint(workspace: Workspace, order: PromptOrder, progress: Progress) -> pd.DataFrame:
    """The scores frame of an order that is authorised."""
    from msd_core.models.prompted.endpoint import ask_all, explain_failures

    _check_restriction(workspace, order)
    replies, unasked = _divide(workspace, order)
    total = len(replies) + len(unasked)

    def keep(row: int, reply: Reply) -> None:
        key = unasked[row].key(cut_short=reply.answer().status == CUT_SHORT)
        save_reply(workspace, order.corpus, order.prompt, row, key, reply)
        replies[row] = reply

    try:
        ask_all(
            order.prompt,
            {row: request.messages for row, request in unasked.items()},
            {row for row, request in unasked.items() if request.failed_before},
            order.pace,
            before=partial(_check_restriction, workspace, order),
            keep=keep,
            report=lambda count: progress.report(Stage.SCORING, count / len(unasked)),
        )
        if 2 * len(wasted := [reply for reply in replies.values() if not reply.lasting]) > total:
            raise explain_failures(wasted)
    except UserError as error:
        if not (kept := sum(not reply.wasted for reply in replies.values())):
            raise
        saved = f"{kept:,} of {total:,} answers are stored: start the same run again to resume."
        raise UserError(f"{error} {saved}") from None
    return answer_scores((reply.answer() for reply in replies.values()), replies).sort_index()


def as_sent(order: PromptOrder, shots: list[Shot], text: str) -> Messages:
    messages = order.prompt.messages(shots, text)
    return [message | {"content": _outgoing(order, message["content"])} for message in messages]


def _outgoing(order: PromptOrder, text: str) -> str:
    """What goes to another host is redacted, even from a corpus that was imported without redaction."""
    return prepare_text(text) if not order.corpus.report.redacted and destination(order) else text


def _check_restriction(workspace: Workspace, order: PromptOrder) -> None:
    # Asked afresh before each request, so that restricting a corpus stops a run that is under way.
    if (host := destination(order)) and is_restricted(workspace, order.corpus):
        raise RestrictedError(
            f"The corpus '{order.corpus.name}' is restricted, so none of its posts may go to {host}. Use a "
            "model on this machine or, if its data agreement allows, lift the restriction on the Prompt page "
            "or with `msd restrict CORPUS --lift`."
        )


def _divide(workspace: Workspace, order: PromptOrder) -> tuple[dict[int, Reply], dict[int, _Request]]:
    """The replies that are stored, and the requests that have yet to be made, by row."""
    texts, kept = order.posts()["text"], load_replies(workspace, order.corpus, order.prompt)
    stored, unasked = {}, {}
    for row, text, shots in zip(texts.index.tolist(), texts, order.shots().pick(texts.tolist()), strict=True):
        request = _Request(as_sent(order, shots, text), shots, order.prompt.max_tokens)
        reply = kept.get((row, request.key())) or kept.get((row, request.key(cut_short=True)))
        if reply and reply.lasting:
            stored[row] = reply
        else:
            unasked[row] = replace(request, failed_before=reply is not None)
    return stored, unasked


def _count_shots(requests: dict[int, _Request]) -> int:
    return len({shot.row for request in requests.values() for shot in request.shots})
