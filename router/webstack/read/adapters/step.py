"""The step of the ladder that runs an adapter."""

from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import EntryPoint
from typing import Any, Protocol

import anyio
import structlog

from webstack.read.adapters.authored import links_of, without_targets
from webstack.read.adapters.call import Call, Tools
from webstack.read.adapters.errors import SHAPE_CHANGED, SHAPE_ERRORS, Fact, Failed, StandAside
from webstack.read.adapters.settings import AdapterSettings
from webstack.read.adapters.shortfall import Shortfall
from webstack.read.options import MAIN_CONTENT, ReadOptions
from webstack.read.outcome import Reading
from webstack.read.step import Provisional, Step, StepInput
from webstack.read.target import Target
from webstack_common.failures import Action, ErrorClass, Failure, Reason
from webstack_common.wire import Acceptance, ConvertOptions, Document, Snapshot
from webstack_common.words import count_words

log = structlog.get_logger()

_HONOURED = (MAIN_CONTENT, ConvertOptions(link_targets=False))


class Adapter(Protocol):
    """A module with these two functions. With `READS_ANY_TIER = True` it is shown later tiers' pages too."""

    def match(self, target: Target, settings: AdapterSettings) -> Any:
        """What `read` needs from the URL, or something false. Every uncached read runs this.

        A result with a true `is_guess` counts only on a host that is known to run the adapter's platform.
        """

    async def read(self, call: Call, matched: Any) -> Document: ...


@dataclass(frozen=True)
class AdapterStep(Step):
    entry: EntryPoint
    tools: Tools

    @property
    def name(self) -> str:
        return f"adapter:{self.entry.name}"

    @cached_property
    def _adapter(self) -> Adapter | None:
        """Loaded on first need, so that a cached read pays for no adapter."""
        try:
            adapter: Adapter = self.entry.load()
        except (Exception, SystemExit):
            log.exception("adapter_not_loaded", tier=self.name)
            return None
        return adapter

    def match(self, target: Target) -> Any:
        try:
            return self._adapter and self._adapter.match(target, self.tools.settings)
        except Exception:
            log.exception("adapter_crashed", tier=self.name)
            return None

    async def claim(self, target: Target) -> Any:
        """The match, unless it is an unconfirmed guess."""
        matched = self.match(target)
        if getattr(matched, "is_guess", False) and not await self.tools.memory.verdict(
            self.entry.name, target
        ):
            return None
        return matched

    async def read(self, given: StepInput) -> Reading | Failure | Provisional | None:
        if not (
            given.options.convert in _HONOURED
            and self._adapter
            and (matched := await self.claim(given.target))
        ):
            return None
        call = Call(self.entry.name, self.tools, given, anyio.current_effective_deadline())
        result = await self._read(self._adapter, call, matched)
        if isinstance(result, Failure) and not isinstance(result, Fact):
            result = Shortfall.of(result, call.name, call.lacking)
        return Provisional(result) if call.is_provisional else result

    @property
    def reads_any_tier(self) -> bool:
        return getattr(self._adapter, "READS_ANY_TIER", False)

    async def _read(self, adapter: Adapter, call: Call, matched: Any) -> Reading | Failure | None:
        result = await self._run(adapter, call, matched)
        if call.probe_marks and result:
            if isinstance(result, Reading) or not result.rule.retryable:
                await call.settle(isinstance(result, Reading))
            return result if isinstance(result, Reading) else None
        return None if result == SHAPE_CHANGED and await self._met_a_wall(call) else result

    def action(self, failure: Failure) -> Action:
        return Action.STOP if isinstance(failure, Fact) else Action.SKIP

    async def _run(self, adapter: Adapter, call: Call, matched: Any) -> Reading | Failure | None:
        try:
            call.start_share()
            with call.share:
                document = await adapter.read(call, matched)
            if call.share.cancelled_caught:
                return call.note_timeout()
            return await anyio.to_thread.run_sync(self._reading, document, call)
        except StandAside:
            return None
        except Failed as error:
            return error.failure
        except Exception as error:
            if not isinstance(error, SHAPE_ERRORS):
                log.exception("adapter_crashed", tier=self.name)
            return SHAPE_CHANGED

    def _reading(self, document: Document, call: Call) -> Reading:
        is_file = document.kind == "text"
        bare = document.markdown if is_file else without_targets(document.markdown)
        update: dict[str, Any] = {
            "warnings": [*document.warnings, *call.warnings],
            "cut": document.cut or call.is_cut,
            "word_count": count_words(bare),
        }
        if not is_file:
            update["links"] = document.links or links_of(document.markdown)
            if not call.given.options.convert.link_targets:
                update |= {
                    "markdown": bare,
                    "anchors": {},
                    "anchor_ends": {},
                    "entries": [],
                    "table_notes": _notes_without_targets(document),
                }
        declared = "text/plain" if is_file else "application/json"
        source = call.source or Snapshot(url=call.target.url, content_type=declared)
        tier = "raw" if is_file else self.name
        reading = Reading.of(document.model_copy(update=update), source, tier, Acceptance.ACCEPTED)
        reading.model_dump_json()  # What cannot be stored or sent must fail here, while the ladder can go on.
        return reading

    async def _met_a_wall(self, call: Call) -> bool:
        """An anchor is missing from a wall, an error page or a shell too, and that is no sign of rot."""
        if call.source is None:
            return False
        verdict = await self.tools.examiner.examine(call.source, ReadOptions(), self.name)
        if not isinstance(verdict, Failure):
            return False
        is_unbuilt = verdict.reason is Reason.JS_SHELL and self.reads_any_tier and not call.lacking
        return is_unbuilt or verdict.rule.error_class in (ErrorClass.BLOCKED, ErrorClass.NOT_FOUND)


def _notes_without_targets(document: Document) -> dict[int, str]:
    """Each at the offset that its table has once the links before it are bare."""
    notes, start, length = {}, 0, 0
    for offset, note in sorted(document.table_notes.items()):
        length += len(without_targets(document.markdown[start:offset]))
        notes[length], start = note, offset
    return notes
