#!/usr/bin/python3
"""Checks that schema/scene.schema.json and the loader agree. usage: schema_test.py KADR

Each subschema must apply to a value in examples.json. The tests mutate that value to check that the loader has the
same keys and enum values, and rejects every value that the schema rejects.
"""
import copy
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any, Iterator

import jsonschema

TEST_DIRECTORY = Path(__file__).resolve().parent
SOURCE_DIRECTORY = TEST_DIRECTORY.parents[1]
SCHEMA = json.loads((SOURCE_DIRECTORY / "schema/scene.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
UNKNOWN_NAME = "z" * 30  # Too distant from any valid name for a suggestion, so the loader lists all of them.
DELETE_KEY = object()

Schema = dict[str, Any]
JsonPath = tuple[str | int, ...]


def read_json(path: Path) -> Any:
    string_or_comment = r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/'
    text = path.read_text(encoding="utf-8")
    return json.loads(re.sub(string_or_comment, lambda match: match[1] or "", text, flags=re.S))


def list_subschemas(node: Any) -> Iterator[Schema]:
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else []:
        yield from list_subschemas(child)


def match_subschemas(value: Any, schema: Schema | bool, path: JsonPath = ()) -> Iterator[tuple[Schema, JsonPath, Any]]:
    """Yields each subschema that applies to `value`, which is valid, or to one of its descendants."""
    if isinstance(schema, bool):
        return
    yield schema, path, value
    branches = list(schema.get("allOf", []))
    if "$ref" in schema:
        branches.append(SCHEMA["definitions"][schema["$ref"].rpartition("/")[2]])
    if "anyOf" in schema:
        branches.append(next(branch for branch in schema["anyOf"] if VALIDATOR.evolve(schema=branch).is_valid(value)))
    for branch in branches:
        yield from match_subschemas(value, branch, path)
    if isinstance(value, dict):
        for key, member in value.items():
            member_schema = schema.get("properties", {}).get(key, schema.get("additionalProperties", True))
            yield from match_subschemas(member, member_schema, (*path, key))
    if isinstance(value, list):
        items = schema.get("items", True)
        for index, item in enumerate(value):
            yield from match_subschemas(item, items[index] if isinstance(items, list) else items, (*path, index))


def generate_violations(schema: Schema, path: JsonPath, value: Any) -> Iterator[tuple[JsonPath, Any]]:
    for key in schema.get("required", []):
        yield (*path, key), DELETE_KEY
    for keyword, offset in (("minimum", -1), ("exclusiveMinimum", 0), ("maximum", 1), ("const", 1)):
        if keyword in schema:
            yield path, schema[keyword] + offset
    if "minItems" in schema:
        yield path, value[:schema["minItems"] - 1]
    if "maxItems" in schema:
        yield path, value[:1] * (schema["maxItems"] + 1)
    if "pattern" in schema:
        yield path, UNKNOWN_NAME
    if schema.get("type") in ("number", "integer", "boolean"):
        yield path, None


def replace_value(document: Any, path: JsonPath, value: Any) -> Any:
    """Returns a copy of `document` with `value` at `path`."""
    parent = result = copy.deepcopy(document)
    for key in path[:-1]:
        parent = parent[key]
    if value is DELETE_KEY:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return result


class SchemaTest(unittest.TestCase):
    kadr_path: str
    directory: Path
    examples: list[Any]
    first_matches: dict[int, tuple[Schema, Any, JsonPath, Any]]  # id(schema) -> (schema, example, path, value).

    @classmethod
    def setUpClass(cls) -> None:
        cls.directory = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        shutil.copytree(TEST_DIRECTORY / "files", cls.directory, dirs_exist_ok=True)
        cls.examples = read_json(TEST_DIRECTORY / "examples.json")
        cls.first_matches = {}
        for example in cls.examples:
            VALIDATOR.validate(example)
            for schema, path, value in match_subschemas(example, SCHEMA):
                cls.first_matches.setdefault(id(schema), (schema, example, path, value))

    def get_load_error(self, document: Any) -> str:
        scene_path = self.directory / "scene.json"
        scene_path.write_text(json.dumps(document))
        result = subprocess.run([self.kadr_path, "inspect", scene_path], capture_output=True, text=True)
        self.assertIn(result.returncode, (0, 2), result.stderr)
        return result.stderr

    def test_loader_accepts_the_examples(self) -> None:
        self.assertEqual([self.get_load_error(example) for example in self.examples], [""] * len(self.examples))

    def test_schema_accepts_the_bundled_scenes(self) -> None:
        jsonschema.Draft7Validator.check_schema(SCHEMA)
        scene_paths = sorted((SOURCE_DIRECTORY / "scenes").rglob("*.json"))
        self.assertTrue(scene_paths)
        for path in scene_paths:
            with self.subTest(path.name):
                VALIDATOR.validate(read_json(path))

    def test_loader_has_the_same_keys_and_enum_values(self) -> None:
        for schema in list_subschemas(SCHEMA):
            if schema.get("additionalProperties") is not False and "enum" not in schema:
                continue
            expected_names = list(schema.get("enum") or schema["properties"])
            with self.subTest(expected_names):
                self.assertIn(id(schema), self.first_matches, "no value in examples.json matches this subschema")
                _, example, path, _ = self.first_matches[id(schema)]
                mutation = (path, UNKNOWN_NAME) if "enum" in schema else ((*path, UNKNOWN_NAME), 0)
                error = self.get_load_error(replace_value(example, *mutation))
                self.assertCountEqual(error.partition("use one of: ")[2].strip().split(", "), expected_names)

    def test_loader_rejects_schema_violations(self) -> None:
        for schema, example, path, value in self.first_matches.values():
            for invalid_path, invalid_value in generate_violations(schema, path, value):
                with self.subTest(path=invalid_path, value=invalid_value):
                    self.assertNotEqual(self.get_load_error(replace_value(example, invalid_path, invalid_value)), "")


if __name__ == "__main__":
    SchemaTest.kadr_path = str(Path(sys.argv.pop(1)).resolve())
    unittest.main()
