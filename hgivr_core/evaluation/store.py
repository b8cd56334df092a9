"""An evaluation directory, to which runs are added without mixing or losing results."""

import hashlib
import re
import shutil
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import filelock

from hgivr_core.datasets.sample import Sample
from hgivr_core.errors import InputError
from hgivr_core.evaluation.compatibility import find_incompatibility
from hgivr_core.evaluation.fingerprints import compute_engine_fingerprint
from hgivr_core.evaluation.jsonl_log import JsonlLog, parse_stored_value
from hgivr_core.evaluation.records import (
    FORMAT_VERSION,
    EvaluationSettings,
    JudgeTrial,
    Manifest,
    PreparedChain,
    RunRecord,
)
from hgivr_core.evaluation.variants import StrategyVariant
from hgivr_core.trace import Trace, load_trace
from hgivr_core.trace.events import RunStartEvent
from hgivr_core.trace.image_store import IMAGE_DIRECTORY
from hgivr_core.utils.filesystem import expand_path, write_atomically

MANIFEST_FILENAME = "evaluation.json"
TRACE_DIRECTORY = "traces"
# The lock is global because a store must be picklable.
_SERVED_MODELS_LOCK = threading.Lock()


class EvaluationStore:
    """The files of an evaluation directory. Creating a store reads and writes nothing.

    Attributes:
        path: The directory.
        questions: The samples.
        results: A record for each attempted run.
        preparations: The inertia experiment's chains and errors.
        judge_trials: The judge's labels for synthetic continuations.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = expand_path(path)
        self.questions = JsonlLog(self.path / "questions.jsonl", Sample)
        self.results = JsonlLog(self.path / "results.jsonl", RunRecord)
        self.prepared_chains = JsonlLog(self.path / "plants.jsonl", PreparedChain)
        self.judge_trials = JsonlLog(self.path / "judge.jsonl", JudgeTrial)
        self._manifest_path = self.path / MANIFEST_FILENAME
        self._result_logs = (self.results, self.prepared_chains, self.judge_trials)
        self._served_models: dict[str, str] = {}

    def read_manifest(self) -> Manifest:
        """Read the manifest.

        Raises:
            InputError: It is missing, invalid or of a later format version.
        """
        if not self._manifest_path.is_file():
            raise InputError(
                f"{self.path} holds no evaluation ({MANIFEST_FILENAME} is missing); "
                "give the --out directory of one."
            )
        manifest = parse_stored_value(Manifest, self._manifest_path.read_bytes(), MANIFEST_FILENAME)
        if manifest.version > FORMAT_VERSION:
            raise InputError(
                f"{self.path} has format version {manifest.version} (maximum {FORMAT_VERSION}); "
                "upgrade H-GIVR."
            )
        return manifest

    def read_records(self) -> dict[tuple[str, str, str], RunRecord]:
        """Read the latest record of each run, by key. A retry replaces the failure before it."""
        return {record.key: record for record in self.results.read()}

    def add_record(self, record: RunRecord) -> None:
        """Append `record` to the results.

        Raises:
            InputError: Its server reported another model than for the earlier runs.
        """
        with _SERVED_MODELS_LOCK:
            for role, name in record.served_models.items():
                if (stored_name := self._served_models.setdefault(role, name)) != name:
                    self.get_trace_path(record).unlink(missing_ok=True)
                    raise InputError(
                        f"The server now reports the model {name}, but {self.path} holds results "
                        f"of {stored_name}; serve that model again, or use a new --out."
                    )
        self.results.append(record)

    def get_trace_path(self, record: RunRecord) -> Path:
        """Return the path of the trace of `record`."""
        stem = _create_filename(f"{record.item} {record.case}".strip())
        return self.path / TRACE_DIRECTORY / _create_filename(record.arm) / f"{stem}.jsonl"

    def load_run_trace(self, record: RunRecord) -> Trace:
        """Load the trace of `record`, with its sample's current, possibly corrected, answer."""
        trace = load_trace(self.get_trace_path(record))
        samples = self.questions.read()
        sample = next((sample for sample in samples if sample.key == record.item), None)
        if not (sample and trace.started.expected):
            return trace
        expected_key = sample.expected and trace.started.question.get_answer_key(sample.expected)
        start_event = trace.started.replace(expected=sample.expected, expected_key=expected_key)
        events = (
            start_event if isinstance(event, RunStartEvent) else event for event in trace.events
        )
        return replace(trace, events=tuple(events))

    def check_samples_exist(self, ids_by_dataset: Mapping[str, Collection[str]]) -> None:
        """Check that no finished sample was deleted from its dataset, as reports would count it.

        Args:
            ids_by_dataset: The ids of all current samples, by dataset name.

        Raises:
            InputError: A sample with a finished run is missing from its dataset's ids.
        """
        if not self._manifest_path.is_file():
            return
        finished_keys = self._read_finished_sample_keys()
        for sample in self.questions.read():
            if sample.key not in finished_keys or sample.dataset not in ids_by_dataset:
                continue
            if (sample.group or sample.id) not in ids_by_dataset[sample.dataset]:
                raise InputError(
                    f"{self.path} holds question {sample.id}, which is no longer in "
                    f"{sample.dataset}; restore it, or use a new --out."
                )

    @contextmanager
    def open_for_writing(
        self,
        settings: EvaluationSettings,
        variants: Sequence[StrategyVariant],
        samples: Sequence[Sample],
    ) -> Iterator[None]:
        """Lock the directory for one experiment, and add its variants and samples.

        Args:
            settings: The experiment's settings.
            variants: Its strategy variants.
            samples: Its samples.

        Raises:
            InputError: The directory is locked, cannot be written, or holds another program's
                files or incompatible results.
        """
        # Gradio may resume the caller on another thread.
        lock = filelock.FileLock(self.path / ".lock", blocking=False, thread_local=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with lock:
                self._register_experiment(settings, variants, samples)
                yield
        except filelock.Timeout as error:
            raise InputError(
                f"Another evaluation is writing to {self.path}; wait until it ends."
            ) from error
        except OSError as error:
            raise InputError(
                f"{self.path} cannot be written ({error.strerror}); "
                "free disk space, or use another --out."
            ) from error

    def _register_experiment(
        self,
        settings: EvaluationSettings,
        variants: Sequence[StrategyVariant],
        samples: Sequence[Sample],
    ) -> None:
        variants_by_name = {variant.name: variant for variant in variants}
        samples_by_key = {sample.key: sample for sample in samples}
        stored_manifest = self.read_manifest() if self._manifest_path.exists() else None
        if stored_manifest is None:
            self._check_filenames_unused()
        elif self._read_finished_sample_keys():
            variants_by_name, samples_by_key = self._merge_experiment(
                stored_manifest, settings, variants_by_name, samples_by_key
            )
        else:
            # No run has finished, so settings such as a mistyped model name can be replaced.
            shutil.rmtree(self.path / TRACE_DIRECTORY, ignore_errors=True)
            for log in self._result_logs:
                log.path.unlink(missing_ok=True)
        for log in self._result_logs:
            log.truncate_partial_line()
        manifest = Manifest(
            format="hgivr-evaluation",
            version=FORMAT_VERSION,
            settings=settings,
            arms=tuple(variants_by_name.values()),
            fingerprint=compute_engine_fingerprint(),
        )
        write_atomically(self._manifest_path, manifest.model_dump_json(indent=1).encode())
        self.questions.write(samples_by_key.values())
        self._served_models = {}
        for record in self.results.read():
            self._served_models |= record.served_models

    def _check_filenames_unused(self) -> None:
        log_filenames = [log.path.name for log in (self.questions, *self._result_logs)]
        for filename in (*log_filenames, TRACE_DIRECTORY, IMAGE_DIRECTORY):
            if (self.path / filename).exists():
                raise InputError(f"{self.path} already has {filename}; use a new --out.")

    def _merge_experiment(
        self,
        stored_manifest: Manifest,
        settings: EvaluationSettings,
        variants: dict[str, StrategyVariant],
        samples: dict[str, Sample],
    ) -> tuple[dict[str, StrategyVariant], dict[str, Sample]]:
        """Return the stored variants and samples, updated with the new ones."""
        if stored_manifest.fingerprint != compute_engine_fingerprint():
            raise InputError(
                f"{self.path} holds results of another version of H-GIVR, whose seeds, prompts or "
                "defaults may differ; `hgivr report` still reads it, but new runs need a new --out."
            )
        finished_keys = self._read_finished_sample_keys()
        dataset_names = {sample.dataset for sample in samples.values()}
        stored_samples = self.questions.read()
        # A sample without a finished run may have been repaired or removed.
        kept_samples = {
            stored.key: stored
            for stored in stored_samples
            if stored.key in finished_keys
            or stored.dataset not in dataset_names
            or stored == samples.get(stored.key)
        }
        if difference := find_incompatibility(
            stored_manifest, list(kept_samples.values()), settings, variants, samples
        ):
            raise InputError(
                f"{self.path} holds results with other settings ({difference}); "
                "repeat its settings, or use a new --out."
            )
        if dropped_keys := {stored.key for stored in stored_samples} - kept_samples.keys():
            self._remove_runs(dropped_keys)
        stored_variants = {variant.name: variant for variant in stored_manifest.arms}
        return stored_variants | variants, kept_samples | samples

    def _read_finished_sample_keys(self) -> set[str]:
        return {record.item for record in self.results.read() if not record.error}

    def _remove_runs(self, sample_keys: Collection[str]) -> None:
        records = self.results.read()
        for record in records:
            if record.item in sample_keys:
                self.get_trace_path(record).unlink(missing_ok=True)
        self.results.write(record for record in records if record.item not in sample_keys)


def _create_filename(text: str) -> str:
    """Return a readable name that is valid on every system and distinct for each `text`."""
    slug = re.sub(r"[^A-Za-z0-9]+", "-", text).strip("-")[-60:]
    return f"{slug}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
