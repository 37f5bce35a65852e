"""What an OpenAPI file says reaches its manual, in the shapes that real authors and generators use."""

import json

import pytest

from tests.support.stack import read


def serve(site, operation=None, schemas=None, **more):
    paths, components = {"/it": {"post": operation or {}}}, {"schemas": schemas or {}}
    file = {"openapi": "3.1.0", "paths": paths, "components": components, **more}
    return site.serve(f"/api/{len(site.routes)}", file)


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def media(**held):
    return {"content": {"application/json": held}}


@pytest.mark.parametrize(
    ("schema", "line"),
    [
        ({"type": "string", "required": True}, "(string, required)"),
        ({"title": "Depth at low tide"}, "(any): Depth at low tide."),
        ({"title": "Low Tide"}, "(any)"),
        ({"not": {"const": 0}}, '(any, must not match `{"const": 0}`)'),
        ({"allOf": [{"maximum": 9, "minimum": 2}, {"maximum": 10, "minimum": 1}]}, "(any, ≥ 2, ≤ 9)"),
        ({"allOf": [{"enum": ["a", "b"]}, {"enum": ["b", "c"]}]}, "(any, one of `b`)"),
        (
            {"enum": [0], "x-enum-varnames": ["EBB"], "x-enumDescriptions": {"0": "Out"}},
            "(any, one of `0` (EBB: Out))",
        ),
        ({"type": "array", "items": [{"type": "number"}]}, "(array)\n  - Item 1 (number)"),
        ({"description": "Run:\n\n    a\n    b"}, "(any):\n  Run:\n\n      a\n      b"),
        ({"description": "a | b\n--|--\n1 | 2"}, "(any):\n  a | b\n  --|--\n  1 | 2"),
    ],
)
async def test_a_field_keeps_what_is_said_of_it(stack, site, schema, line):
    url = serve(site, schemas={"Port": {"properties": {"low_tide": schema}}})
    assert (await read(stack, f"{url}#schema/Port")).markdown == f"### Port\n\n- `low_tide` {line}"


async def test_an_operation_keeps_its_prose_examples_links_and_samples(stack, site):
    examples = {"a": {"summary": "Small", "value": 1}, "b": {"value": 2}, "c": {"value": "x" * 5000}}
    recorded = {"log": "calm " * 200, "last": True}
    operation = {
        "description": "## In C#",
        "parameters": [{"name": "q", "in": "query", "examples": {"a": {"value": "tug"}}}],
        "requestBody": {"description": "Codes:\n\n| a |\n| - |\n| 1 |", **media(examples=examples)},
        "responses": {
            "200": {"links": {"n": {"operationId": "next"}}, **media(example=recorded)},
            "404": media(example={"code": "GONE"}),
        },
        "x-codeSamples": [{"lang": "Python", "source": "import it\nit.post()"}],
    }
    text = (await read(stack, serve(site, operation) + "#POST/it")).markdown
    for part in (
        "**In C#**",
        "e.g. `tug`",
        "\n\n| a |\n| - |\n| 1 |\n\n",
        "- Example (Small): `1`\n- Example (b): `2`\n- Examples that only the raw file has room for: 1",
        json.dumps(recorded),
        "- Leads to `next`",
        '`{"code": "GONE"}`',
        "```python\nimport it\nit.post()\n```",
    ):
        assert part in text


async def test_a_subtype_is_not_offered_its_parents_choice(stack, site):
    schemas = {
        "Boat": {"oneOf": [ref("Tug"), ref("Ferry")], "discriminator": {"propertyName": "kind"}},
        "Tug": {"allOf": [ref("Boat"), {"properties": {"pull": {}}}]},
        "Ferry": {"allOf": [ref("Boat"), {"properties": {"seats": {}}}]},
        "Buoy": {"discriminator": "shape", "properties": {"shape": {}}},
    }
    text = (await read(stack, serve(site, schemas=schemas))).markdown
    assert "### Tug\n\n- `pull` (any)\n\n###" in text
    assert "- Exactly one of, by `kind`\n  - Tug\n  - Ferry" in text and "Has subtypes, by `shape`" in text


async def test_every_operation_is_found_under_each_of_its_tags(stack, site):
    azure = {"x-ms-paths": {"/it?op=copy": {"put": {"tags": ["Tugs"]}}}}
    url = serve(site, {"tags": ["Ships", "Tugs"], "summary": "Tow"}, **azure)
    text = (await read(stack, f"{url}#tag/Tugs")).markdown
    assert text.strip() == "## Tugs\n\nUnder other tags:\n- POST /it — Tow\n\n### PUT /it?op=copy"


async def test_texts_lists_and_maps_may_stand_in_other_files(stack, site):
    files = {
        "intro.md": "Limit: five a second.",
        "tags.yaml": "- {name: Tugs, description: They tow.}",
        "keys.yaml": "key: {type: http, scheme: bearer}",
        "paging.yaml": "- {name: page, in: query}",
        "fields.yaml": "description: {$ref: 'words.yaml'}",
        "words.yaml": "type: string",
    }
    for name, text in files.items():
        site.serve(f"/api/{name}", text, content_type="text/plain")
    url = serve(
        site,
        {"parameters": {"$ref": "paging.yaml"}},
        info={"description": {"$ref": "intro.md"}},
        tags={"$ref": "tags.yaml"},
        components={
            "securitySchemes": {"$ref": "keys.yaml"},
            "schemas": {"Tug": {"properties": {"$ref": "fields.yaml"}}},
        },
    )
    source = await read(stack, url)
    assert (source.acceptance, source.warnings) == ("accepted", [])
    for part in (files["intro.md"], "They tow.", "`key` (http bearer)", "`page` (", "`description` (string)"):
        assert part in source.markdown


@pytest.mark.parametrize(
    ("text", "warnings"),
    [
        ("swagger: 2\npaths: [src/, lib/]\n", 0),
        ("openapi: 3.0.0\ncomponents: {parameters: {Page: {name: page}}}\n", 0),
        ("Subject: help\n\nI wrote this: why\nopenapi: 3.0.0\nno: good: here\n", 0),
        ("kind: ConfigMap\ndata: {openapi: 3.0.0}\n---\nkind: Pod\n", 0),
        ("openapi: 3.0.0\npaths: {/a: {get: {}}}\n---\nopenapi: 3.0.0\npaths: {/b: {get: {}}}\n", 1),
    ],
)
async def test_what_a_manual_would_lose_comes_back_as_written(stack, site, text, warnings):
    source = await read(stack, site.serve(f"/{len(site.routes)}", text, content_type="text/plain"))
    assert (source.markdown, len(source.warnings)) == (text, warnings)


async def test_a_long_description_is_not_repeated_at_each_use(stack, site):
    schemas = {
        "Code": {"type": "string", "description": "story " * 5000},
        "Log": {"properties": {f"f{n}": ref("Code") for n in range(500)}},
    }
    source = await read(stack, serve(site, schemas=schemas) + "#schema/Log")
    assert source.acceptance == "accepted" and source.total_chars < 60_000
    assert "- `f499` (string): See Code, under Schemas." in source.markdown


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
async def test_a_file_that_names_no_charset_keeps_its_accents(stack, site, encoding):
    words = "Réserver une place à quai, près du café. Envoyez `<meta charset=koi8-r>`."
    file = f"openapi: 3.0.0\npaths:\n  /it:\n    get:\n      description: {words}\n"
    url = site.serve(f"/{encoding}.yaml", file.encode(encoding), content_type="application/yaml")
    assert words in (await read(stack, url)).markdown
