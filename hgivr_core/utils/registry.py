"""A table of named components, such as strategies, tools or backends."""

from collections.abc import Callable, Iterator, Mapping


class Registry[T](Mapping[str, T]):
    """Maps names to components. The built-in ones are loaded on first access.

    Args:
        noun: What a component is called in error messages.
        load_builtins: Returns the built-in components by name.
    """

    def __init__(self, noun: str, load_builtins: Callable[[], Mapping[str, T]] = dict) -> None:
        self.noun = noun
        self._load_builtins = load_builtins
        self._builtins: Mapping[str, T] | None = None
        self._registered: dict[str, T] = {}

    @property
    def _components(self) -> dict[str, T]:
        if self._builtins is None:
            self._builtins = self._load_builtins()
        return {**self._builtins, **self._registered}

    def register(self, name: str, component: T) -> T:
        """Add `component` under `name`, replacing any other of that name, and return it."""
        self._registered[name] = component
        return component

    def unregister(self, name: str) -> None:
        """Remove a registered component. A built-in one that it replaced applies again."""
        del self._registered[name]

    def format_unknown_name(self, name: str) -> str:
        """Return the error message for a `name` that is not registered."""
        return f"Unknown {self.noun} {name!r}; choose from {', '.join(self)}."

    def __getitem__(self, name: str) -> T:
        return self._components[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._components)

    def __len__(self) -> int:
        return len(self._components)
