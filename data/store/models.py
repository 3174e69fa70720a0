"""The models fitted for a collection. The newest ready one of each kind serves."""

import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeAlias, cast

from retrievegpt.data.store.database import Store, now

Kind: TypeAlias = Literal["hdct", "chain"]


class StoredModel(NamedTuple):
    id: int
    parameters: dict[str, Any]


def add_model(
    store: Store, collection_id: int, kind: Kind, parameters: Mapping[str, Any], ready: bool
) -> int:
    row = {"collection_id": collection_id, "kind": kind, "ready": ready, "created": now()}
    with store.writing() as db:
        table = db.table("models").insert({**row, "parameters": json.dumps(parameters)})
        return cast(int, table.last_pk)


def mark_ready(store: Store, model_id: int) -> None:
    with store.writing() as db:
        db.table("models").update(model_id, {"ready": True})


def newest_model(
    store: Store, collection_id: int, kind: Kind, ready_only: bool = True
) -> StoredModel | None:
    row = store.db.execute(
        "select id, parameters from models where collection_id = ? and kind = ? and ready >= ?"
        " order by id desc limit 1",
        [collection_id, kind, ready_only],
    ).fetchone()
    return StoredModel(row[0], json.loads(row[1])) if row else None
