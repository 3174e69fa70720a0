"""Other search libraries, each as a function from a query to the ids of its best 100 messages."""

import re
import sqlite3

import numpy as np

K = 100
WORD = re.compile(r"\w+")


def bm25s_index(texts, backend="numpy"):
    import bm25s

    model = bm25s.BM25(backend=backend)
    model.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
    return model


def bm25s_search(ids, texts, backend):
    import bm25s

    model, names = bm25s_index(texts, backend), np.array(ids, dtype=object)

    def search(query):
        tokens = bm25s.tokenize(query, return_ids=False, show_progress=False)
        if not tokens[0]:
            return []
        found, _ = model.retrieve(tokens, k=K, show_progress=False, backend_selection=backend)
        return names[found[0]].tolist()

    return search


def tantivy_searches(ids, texts):
    """Exact, and exact + fuzzy. One segment, no hit count, and ids from a list, to be quick."""
    import tantivy

    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", index_option="freq")
    schema = builder.build()
    index = tantivy.Index(schema)
    writer = index.writer(2_000_000_000, 1)
    for text in texts:
        writer.add_document(tantivy.Document(text=text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher, queries = index.searcher(), tantivy.Query
    assert searcher.num_segments == 1

    def search(query, fuzzy):
        clauses = []
        for word in WORD.findall(query.lower()):
            clauses.append(queries.term_query(schema, "text", word, "freq"))
            for distance, shortest in ((1, 3), (2, 6)) if fuzzy else ():
                if len(word) >= shortest:
                    clauses.append(queries.fuzzy_term_query(schema, "text", word, distance))
        either = queries.boolean_query([(tantivy.Occur.Should, clause) for clause in clauses])
        return [ids[address.doc] for _, address in searcher.search(either, K, count=False).hits]

    return (lambda query: search(query, False)), (lambda query: search(query, True))


def fts5_search(ids, texts):
    database = sqlite3.connect(":memory:")
    database.execute("create virtual table messages using fts5(text, content='')")
    database.executemany("insert into messages (rowid, text) values (?, ?)", enumerate(texts))

    def search(query):
        either = " OR ".join(f'"{word}"' for word in WORD.findall(query)) or '""'
        sql = "select rowid from messages where messages match ? order by rank limit ?"
        return [ids[row] for (row,) in database.execute(sql, [either, K])]

    return search


def rank_bm25_search(ids, texts):
    from rank_bm25 import BM25Okapi

    model = BM25Okapi([WORD.findall(text.lower()) for text in texts])
    return lambda query: model.get_top_n(WORD.findall(query.lower()), ids, K)
