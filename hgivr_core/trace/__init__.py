"""Events and the file that holds them."""

from hgivr_core.trace.serialization import Trace, load_trace, parse_trace, record_events

__all__ = ["Trace", "load_trace", "parse_trace", "record_events"]
