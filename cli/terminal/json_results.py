"""Results as JSON has them. Fractions become text, and a field may ask to be left out."""

from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from decimal import Decimal
from typing import Any

import attrs
from cattrs import BaseConverter
from cattrs.gen import make_dict_unstructure_fn, override

from forklore.events.errors import Hinted

_converter = BaseConverter(unstructure_fallback_factory=lambda _: str)
plain = _converter.unstructure


def _of(*kinds: type) -> Callable[[Any], bool]:
    return lambda cls: isinstance(cls, type) and issubclass(cls, kinds)


def _keyed(value: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key): plain(item) for key, item in value.items()}


def _by_field(cls: type[Any]) -> Callable[[Any], dict[str, Any]]:
    """Each goes by what it holds, since a field declared as a float may hold a fraction."""
    fields: dict[str, Any] = {
        field.name: override(
            omit=not field.metadata.get("json", True),
            omit_if_default=field.metadata.get("json") == "if set",
            rename=field.name.removesuffix("_"),  # `from_` is `from`
            unstruct_hook=plain,
        )
        for field in attrs.fields(cls)
    }
    return make_dict_unstructure_fn(cls, _converter, **fields)


_converter.register_unstructure_hook_func(_of(int, float, str, type(None)), lambda value: value)
_converter.register_unstructure_hook(Decimal, float)
_converter.register_unstructure_hook(Hinted, str)
_converter.register_unstructure_hook_func(_of(Mapping), _keyed)
_converter.register_unstructure_hook_func(_of(list, tuple), lambda items: list(map(plain, items)))
_converter.register_unstructure_hook_func(is_dataclass, lambda value: _keyed(vars(value)))
_converter.register_unstructure_hook_factory(attrs.has, _by_field)
