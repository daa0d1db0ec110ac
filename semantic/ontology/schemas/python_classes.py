"""Pydantic models and dataclasses, through the JSON Schema that pydantic writes for them."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, PydanticUndefinedAnnotation, PydanticUserError, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from semantic.errors import Code, SemanticError
from semantic.model import Json

from .field_units import UNIT_KEY


def schemas_of(classes: Sequence[type]) -> Json:
    """One document, with each class's schema under `classes` by its name."""
    by_name: dict[str, type] = {}
    for each in classes:
        if not isinstance(each, type) or not (issubclass(each, BaseModel) or dataclasses.is_dataclass(each)):
            raise SemanticError(Code.BAD_SCHEMA, f"{each!r:.100} is neither a pydantic model class nor a dataclass")
        if by_name.setdefault(each.__name__, each) is not each:
            raise SemanticError(Code.BAD_SCHEMA, f"two classes are called {each.__name__}; a message could mean either")
    try:
        schemas, shared = TypeAdapter.json_schemas(
            [(name, "validation", TypeAdapter(each)) for name, each in by_name.items()], schema_generator=_Generator
        )
    except (PydanticUserError, PydanticUndefinedAnnotation) as error:
        cause = error.message.partition("\n")[0]
        raise SemanticError(Code.BAD_SCHEMA, f"pydantic can't describe {', '.join(by_name)}: {cause}") from None
    return {"classes": {name: schema for (name, _), schema in schemas.items()}, **shared}


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def dataclass_schema(self, schema: core_schema.DataclassSchema) -> JsonSchemaValue:
        """Pydantic drops the keys of a field's metadata that it does not know."""
        described = super().dataclass_schema(schema)
        for field in dataclasses.fields(schema["cls"]):
            units = {key: unit for key, unit in field.metadata.items() if UNIT_KEY.fullmatch(str(key))}
            described.get("properties", {}).get(field.metadata.get("alias", field.name), {}).update(units)
        return described

    # JSON Schema's formats demand an offset, which Python's values may lack.

    def datetime_schema(self, schema: core_schema.DatetimeSchema) -> JsonSchemaValue:
        return {
            "type": "string",
            "format": "date-time" if schema.get("tz_constraint") == "aware" else "local-date-time",
        }

    def timedelta_schema(self, schema: core_schema.TimedeltaSchema) -> JsonSchemaValue:
        """It may be negative."""
        described = super().timedelta_schema(schema)
        return described | {"format": "iso-duration"} if "format" in described else described

    def time_schema(self, schema: core_schema.TimeSchema) -> JsonSchemaValue:
        return {"type": "string", "format": "local-time"}
