"""The evidence for each candidate pair, as numbers."""

from collections import namedtuple
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from semantic.model import Kind

from .candidates import distinct, nearest, paired_products, weigh_documents
from .lexicon import Lexicon, weighted
from .pairs import Pair
from .scoring import compete, log_odds
from .terms import Side, Tie
from .values import Fit, compare_values, family
from .words import stems, split_words

Judgement = namedtuple("Judgement", "probabilities signals")


def context(side, at):
    """Owners or parents."""
    return side.neighbours(Tie.OWNERS, at)[:3] + side.neighbours(Tie.PARENTS, at)[:3]


def spoken(name):
    return " ".join(name.words) if not name.language else name.text


def gloss(side, at):
    entry = side.entries[at]
    text = spoken(entry.names[0])
    return f"{text}: {entry.description}" if entry.description else text


def placed(side, at):
    entry = side.entries[at]
    around = context(side, at)
    return (spoken(side.entries[around[0]].names[0]) + " " if around else "") + gloss(side, at)


def grams(entry):
    return [
        text[i : i + 3] for name in entry.names if (text := f" {' '.join(name.words)} ") for i in range(len(text) - 2)
    ]


def direction(words):
    for mark in ("to", "2"):
        if mark in words[1:-1]:
            at = words.index(mark, 1)
            return set(stems(" ".join(words[:at]))), set(stems(" ".join(words[at + 1 :])))
    return None


def is_reversed(a, b):
    a, b = direction(a.words), direction(b.words)
    return bool(a and b and a != b and ((a[0] & b[1] - b[0] - a[1]) or (a[1] & b[0] - b[1] - a[0])))


def head(name):
    words = name.words
    for at, word in enumerate(words):
        if at and word in ("of", "for", "in", "by", "with"):
            return len(stems(" ".join(words[:at]))) - 1
    return len(name.stems) - 1


class Comparison:
    def __init__(self, source, target, background, embedder, leanings={}, progress=None):
        self.source, self.target = S, T = Side(source), Side(target)
        self.lexicon = lex = Lexicon(S, T, background)
        sides = (S, lex.source), (T, lex.target)
        names = [[[k for r in rs for k in r.keys] for rs in readings] for _, readings in sides]
        desc = [[list(lex.keys(background.key(e.description))) for e in side.entries] for side, _ in sides]
        ctx = [
            [[k for o in context(side, at) for k in names[n][o]] for at in range(len(side))]
            for n, (side, _) in enumerate(sides)
        ]
        docs = [
            [
                names[n][at]
                + desc[n][at]
                + [k for f in side.neighbours(Tie.FIELDS, at) for k in names[n][f]]
                + (ctx[n][at] if not side.entries[at].is_concept else [])
                for at in range(len(side))
            ]
            for n, (side, _) in enumerate(sides)
        ]
        spaces = {
            "words": weigh_documents(*names),
            "document": weigh_documents(*docs),
            "letters": weigh_documents(*[[grams(e) for e in side.entries] for side in (S, T)]),
        }
        if embedder:
            spaces["name meaning"] = [embedder.embed([spoken(e.names[0]) for e in side.entries]) for side in (S, T)]
            spaces["meaning"] = [embedder.embed([gloss(side, at) for at in range(len(side))]) for side in (S, T)]
            spaces["placed meaning"] = [
                embedder.embed([placed(side, at) for at in range(len(side))]) for side in (S, T)
            ]
        found = [
            nearest(a, b, x, y, 3)
            for a, b in spaces.values()
            for x, y in ((S.concepts, T.concepts), (S.properties, T.properties))
        ]
        anchors = distinct(
            [nearest(*spaces[n], S.concepts, T.concepts, 1) for n in ("words", "document", "meaning") if n in spaces]
        )
        extra = [p for a, b in zip(*anchors) for p in product(S.neighbours(Tie.FIELDS, a), T.neighbours(Tie.FIELDS, b))]
        found.append(tuple(np.array(extra, dtype=int).reshape(-1, 2).T))
        rows, columns = distinct(found)
        extra = [
            p
            for a, b in zip(rows, columns)
            for p in product(S.neighbours(Tie.RANGES, a)[:2], T.neighbours(Tie.RANGES, b)[:2])
        ]
        found.append(tuple(np.array(extra, dtype=int).reshape(-1, 2).T))
        lean = {
            (S.position(a), T.position(b)): v
            for (a, b), v in leanings.items()
            if a in source.concepts and b in target.concepts or a in source.properties and b in target.properties
        }
        found.append(tuple(np.array(list(lean), dtype=int).reshape(-1, 2).T))
        self.rows, self.columns = rows, columns = distinct(found)
        self.leanings = np.array([lean.get(p, 0) for p in zip(rows.tolist(), columns.tolist())])
        self.is_concept = rows < len(S.concepts)
        sig = {name: paired_products(a, b, rows, columns) for name, (a, b) in spaces.items()}
        for name in ("meaning", "name meaning", "words"):
            if name in sig:
                v = sig[name]
                rb, cb = np.zeros(len(S)), np.zeros(len(T))
                np.maximum.at(rb, rows, v)
                np.maximum.at(cb, columns, v)
                sig[name + " lag"] = rb[rows] + cb[columns] - 2 * v
        has = np.array([bool(S.entries[a].description and T.entries[b].description) for a, b in zip(rows, columns)])
        sig["described"] = has * 1.0
        sig["description words"] = paired_products(*weigh_documents(*desc), rows, columns)
        if embedder:
            d = [embedder.embed([e.description for e in side.entries]) for side in (S, T)]
            sig["description meaning"] = (paired_products(*d, rows, columns) - 0.3) * has
        table = []
        self.likeness = []
        lefts = []
        for a, b in zip(rows.tolist(), columns.tolist()):
            like = lex.compare(a, b)
            self.likeness.append(like)
            ea, eb = S.entries[a], T.entries[b]
            la, lb = like.leftovers
            lefts.append((la, lb))
            ca = weighted(like.source.weights, like.source_credit) / sum(like.source.weights)
            cb = weighted(like.target.weights, like.target_credit) / sum(like.target.weights)

            def cover(reading, credit, keys):
                credit = list(credit)
                for key in reading.keys.keys() & keys:
                    for s, e, kin in reading.keys[key]:
                        for i in range(s, e):
                            credit[i] = max(credit[i], kin.value)
                return weighted(reading.weights, credit) / sum(reading.weights)

            xa, xb = (
                cover(like.source, like.source_credit, ctx[1][b] + ctx[0][a]),
                cover(like.target, like.target_credit, ctx[0][a] + ctx[1][b]),
            )
            da, db = (
                cover(like.source, like.source_credit, desc[1][b] + ctx[1][b]),
                cover(like.target, like.target_credit, desc[0][a] + ctx[0][a]),
            )
            na, nb = like.source.name, like.target.name
            f = {
                "name": like.score,
                "name squared": like.score**3,
                "equal": like.score > 0.999,
                "all words": not (la or lb),
                "identical": na.words == nb.words,
                "by synonym": (na.is_synonym + nb.is_synonym) * like.score,
                "contained": bool(la) != bool(lb),
                "cover max": max(ca, cb),
                "in context": (xa + xb) / 2 - (ca + cb) / 2,
                "all in context": min(xa, xb) > 0.65,
                "in description": (da + db) / 2 - (ca + cb) / 2,
                "head": bool(
                    like.source_credit[min(head(na), len(na.stems) - 1)]
                    and like.target_credit[min(head(nb), len(nb.stems) - 1)]
                ),
                "reversed": is_reversed(na, nb),
                "opposite": like.score > 0.2 and bool(background.opposition(na.text, nb.text)),
                "numbers": any(x.isdigit() or len(x) == 1 for x in la) and any(x.isdigit() or len(x) == 1 for x in lb),
                "short": like.score * (min(len("".join(na.words)), len("".join(nb.words))) <= 2),
                "foreign": like.score * (na.language not in ("", "en") or nb.language not in ("", "en")),
                "cross language": like.score * bool(na.language and nb.language and na.language != nb.language),
                "bias": 1,
                "known same": na.stems != nb.stems and background.link(na.stems, nb.stems) == "same",
                "known narrower": background.link(na.stems, nb.stems) in ("narrower", "broader"),
                "known related": background.link(na.stems, nb.stems) == "related",
                "known apart": bool(
                    background.senses(na.stems)
                    and background.senses(nb.stems)
                    and not background.link(na.stems, nb.stems)
                ),
                "left related": any(background.link((x,), (y,)) for x in la for y in lb),
                "size": np.log10(len(S) * len(T)) / 2 - 2,
            }
            if ea.uses and eb.uses:
                u, v = ea.uses[0], eb.uses[0]
                fit = compare_values(u, v)
                f |= {
                    "type differs": fit.datatype is Fit.DIFFERENT,
                    "type clash": fit.datatype is Fit.CLASH,
                    "unit same": fit.unit is Fit.SAME,
                    "unit differs": fit.unit is Fit.DIFFERENT,
                    "unit clash": fit.unit is Fit.CLASH,
                    "choices": fit.choices or 0,
                    "both enum": fit.choices is not None,
                    "one enum": bool(u.value.element.choices) != bool(v.value.element.choices),
                    "format": fit.same_format,
                    "bounds": fit.same_bounds,
                    "number differs": not fit.same_number,
                    "both required": u.required and v.required,
                    "one required": u.required != v.required,
                    "objects": u.value.element.kind is Kind.OBJECT and v.value.element.kind is Kind.OBJECT,
                }
            if not ea.is_concept:
                f["object clash"] = ea.term.holds_objects != eb.term.holds_objects
            table.append(f)
        for name in {k for f in table for k in f}:
            sig[name] = np.array([f.get(name, 0) for f in table], dtype=float)
        if embedder:
            words = sorted({w for side in (S, T) for e in side.entries for n in e.names[:1] for w in n.words})
            from .words import stem

            vec = dict(zip(map(stem, words), embedder.embed(words)))

            def left(la, lb):
                la, lb = [vec[w] for w in la if w in vec], [vec[w] for w in lb if w in vec]
                if not (la and lb):
                    return 0
                m = np.maximum(np.array(la) @ np.array(lb).T - 0.35, 0)
                return (m.max(0).sum() + m.max(1).sum()) / sum(m.shape)

            sig["leftover meaning"] = np.array([left(*p) for p in lefts]) * (1 - sig["name"])
        for tie in (Tie.CHILDREN, Tie.HOLDERS, Tie.FIELDS):
            sig[f"one has {tie}"] = ((S.degrees(tie)[rows] > 0) != (T.degrees(tie)[columns] > 0)) * 1.0
        eq = sig["equal"] > 0
        sig["overlap"] = np.full(len(rows), min(len(set(rows[eq])), len(set(columns[eq]))) / (5 + min(len(S), len(T))))
        self.signals = sig
        self.ties = []
        for side in (S, T):
            t = {str(k): v for k, v in side.ties.items()}
            up = t["holders"] @ t["owners"]
            t["outer"] = (t["owners"] @ up + t["owners"] @ up @ up).sign().tocsr()
            t["inner"] = (t["fields"] @ t["ranges"] @ t["fields"]).sign().tocsr()
            p = t["parents"] + t["links"] * 0
            t["ancestors"] = (p + p @ p + p @ p @ p).sign().tocsr()
            t["owners up"] = (t["owners"] @ t["ancestors"]).sign().tocsr()
            t["ranges up"] = (t["ranges"] @ t["ancestors"]).sign().tocsr()
            self.ties.append(t)

    def structure(self, q):
        S, T, rows, columns = self.source, self.target, self.rows, self.columns
        keep = q > 0.02
        Q = csr_array((q[keep], (rows[keep], columns[keep])), shape=(len(S), len(T)))
        A, B = self.ties
        ms, mt = Q.sum(1), Q.sum(0)

        def sup(a, b, M=Q):
            return paired_products(A[a] @ M, B[b], rows, columns)

        out = {}
        for tie in ("parents", "children", "links", "fields", "owners", "ranges", "holders", "inverses", "ancestors"):
            s = sup(tie, tie)
            da, db = np.diff(A[tie].indptr)[rows], np.diff(B[tie].indptr)[columns]
            out[tie] = s / np.sqrt(np.maximum(da * db, 1))
            if tie in ("owners", "ranges"):
                up = tie + " up"
                near = sup(tie, up) + sup(up, tie)
                if tie == "owners":
                    near += sup("owners", "outer") + sup("outer", "owners")
                out[tie + " near"] = np.minimum(near, 1 - np.minimum(s, 1))
                s = s + near
            if tie == "children":
                out["any children"] = np.minimum(s, 1)
            if tie in ("children", "fields", "owners", "ranges", "ancestors", "holders"):
                ma, mb = (A[tie] @ ms)[rows], (B[tie] @ mt)[columns]
                out[tie + " elsewhere"] = np.maximum(ma - s, 0) / np.maximum(da, 1) + np.maximum(
                    mb - s, 0
                ) / np.maximum(db, 1)
        F = A["fields"] @ Q @ B["fields"].T
        out["siblings"] = np.minimum(np.maximum(sup("owners", "owners", F) - q * keep, 0), 3) / 3 * ~self.is_concept
        out["inner fields"] = np.minimum(sup("fields", "inner") + sup("inner", "fields"), 3) / 3
        return out

    def judge(self, weights):
        def run(signals, stage):
            odds = np.where(
                self.is_concept, *(log_odds(signals, weights[f"{stage} {k}"]) for k in ("concepts", "fields"))
            )
            return compete(odds + self.leanings, self.rows, self.columns)

        q = run(self.signals, "first")
        for _ in range(3):
            signals = self.all_signals(q)
            q = run(signals, "later")
        return Judgement(q, signals)

    def pair(self, at, judgement):
        row, column = int(self.rows[at]), int(self.columns[at])
        signals = {name: float(values[at]) for name, values in judgement.signals.items()}
        return Pair(
            row,
            column,
            self.source.entries[row],
            self.target.entries[column],
            self.likeness[at],
            signals,
            float(judgement.probabilities[at]),
        )

    def all_signals(self, q):
        return self.signals | self.structure(q)
