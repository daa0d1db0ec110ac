"""Aligns two ontologies: anchors → candidates → features → score → doubts → repair.

1. `anchors` settles shared IRIs, asserted links and people's decisions. Between whole APIs, `operations` comes next.
2. `term_index` splits names into words, and `name_similarity` matches those through background synonyms, through
   substitutions that the ontologies' own synonyms show (`renal`, `kidney`), and by spelling or abbreviation.
3. `candidates` pairs each term with its namesakes, and with its nearest terms by words, letters and embedding.
4. `features` and `positions` describe each pair, and `scoring` sums that into log odds, with weights for each of the
   `kinds` of pair. Pairs then compete for their terms. The same weights serve every benchmark.
5. `neighbours` adds, in further rounds, how well the terms around a pair match.
6. `proposals` applies the thresholds, `doubts` keeps a guess from being likely, and `repair` rejects the weakest
   mapping of each logical conflict.
"""

from .aligner import align, rank_again, rejudge

__all__ = ["align", "rank_again", "rejudge"]
