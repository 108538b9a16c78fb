"""The works that a report cites, as a reference list and as BibTeX."""

from collections.abc import Iterable
from dataclasses import dataclass

from condattn.core.wording import in_words


@dataclass(frozen=True)
class Work:
    kind: str  # as BibTeX calls it
    authors: str  # as BibTeX writes them
    year: int
    title: str
    place: str  # the journal, proceedings or publisher
    volume: str = ""
    pages: str = ""

    @property
    def cited(self) -> str:
        names = [author.partition(",")[0] for author in self.authors.split(" and ")]
        return f"{names[0]} et al. {self.year}" if len(names) > 2 else f"{in_words(names)} {self.year}"

    @property
    def in_full(self) -> str:
        place = ", ".join(filter(None, [f"{self.place} {self.volume}".strip(), self.pages.replace("--", "–")]))
        title = self.title if self.title.endswith("?") else f"{self.title}."
        return f"{in_words(self.authors.split(' and '))} ({self.year}). {title} {place}."

    def bibtex(self, key: str) -> str:
        place = {"article": "journal", "inproceedings": "booktitle", "book": "publisher", "misc": "howpublished"}
        fields = {
            "author": self.authors,
            "title": f"{{{self.title}}}",  # which keeps its capitals
            place[self.kind]: self.place,
            "volume": self.volume,
            "pages": self.pages,
            "year": str(self.year),
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        escaped = lines.replace("Å", r"{\AA}")
        return f"@{self.kind}{{{key}{self.year},\n{escaped}}}\n"


# A lexicon or a set of vectors is under its name in the catalogue.
# fmt: off
WORKS = {
    "ppi": Work(
        "article", "Angelopoulos, A. N. and Bates, S. and Fannjiang, C. and Jordan, M. I. and Zrnic, T.", 2023,
        "Prediction-powered inference", "Science", "382", "669--674"),
    "power_tuning": Work(
        "misc", "Angelopoulos, A. N. and Duchi, J. C. and Zrnic, T.", 2023,
        "PPI++: Efficient prediction-powered inference", "arXiv:2311.01453"),
    "wilson": Work(
        "article", "Wilson, E. B.", 1927, "Probable inference, the law of succession, and statistical inference",
        "Journal of the American Statistical Association", "22", "209--212"),
    "newcombe": Work(
        "article", "Newcombe, R. G.", 1998,
        "Interval estimation for the difference between independent proportions: comparison of eleven methods",
        "Statistics in Medicine", "17", "873--890"),
    "holm": Work(
        "article", "Holm, S.", 1979, "A simple sequentially rejective multiple test procedure",
        "Scandinavian Journal of Statistics", "6", "65--70"),
    "krippendorff": Work(
        "book", "Krippendorff, K.", 2004, "Content Analysis: An Introduction to Its Methodology, second edition",
        "Sage"),
    "cohen": Work(
        "article", "Cohen, J.", 1960, "A coefficient of agreement for nominal scales",
        "Educational and Psychological Measurement", "20", "37--46"),
    "mackinnon": Work(
        "article", "MacKinnon, J. G. and White, H.", 1985,
        "Some heteroskedasticity-consistent covariance matrix estimators with improved finite sample properties",
        "Journal of Econometrics", "29", "305--325"),
    "afinn": Work(
        "inproceedings", "Nielsen, F. Å.", 2011,
        "A new ANEW: Evaluation of a word list for sentiment analysis in microblogs",
        "Proceedings of the ESWC2011 Workshop on Making Sense of Microposts", pages="93--98"),
    "vader": Work(
        "inproceedings", "Hutto, C. J. and Gilbert, E.", 2014,
        "VADER: A parsimonious rule-based model for sentiment analysis of social media text",
        "Proceedings of the Eighth International AAAI Conference on Weblogs and Social Media", pages="216--225"),
    "empath": Work(
        "inproceedings", "Fast, E. and Chen, B. and Bernstein, M. S.", 2016,
        "Empath: Understanding topic signals in large-scale text",
        "Proceedings of the 2016 CHI Conference on Human Factors in Computing Systems", pages="4647--4657"),
    "bing_liu": Work(
        "inproceedings", "Hu, M. and Liu, B.", 2004, "Mining and summarizing customer reviews",
        "Proceedings of the Tenth ACM SIGKDD International Conference on Knowledge Discovery and Data Mining",
        pages="168--177"),
    "mpqa": Work(
        "inproceedings", "Wilson, T. and Wiebe, J. and Hoffmann, P.", 2005,
        "Recognizing contextual polarity in phrase-level sentiment analysis", "Proceedings of HLT/EMNLP",
        pages="347--354"),
    "semeval15": Work(
        "article", "Kiritchenko, S. and Zhu, X. and Mohammad, S. M.", 2014,
        "Sentiment analysis of short informal texts",
        "Journal of Artificial Intelligence Research", "50", "723--762"),
    "emolex": Work(
        "article", "Mohammad, S. M. and Turney, P. D.", 2013, "Crowdsourcing a word-emotion association lexicon",
        "Computational Intelligence", "29", "436--465"),
    "liwc": Work(
        "article", "Tausczik, Y. R. and Pennebaker, J. W.", 2010,
        "The psychological meaning of words: LIWC and computerized text analysis methods",
        "Journal of Language and Social Psychology", "29", "24--54"),
    "sentiws": Work(
        "inproceedings", "Remus, R. and Quasthoff, U. and Heyer, G.", 2010,
        "SentiWS - a publicly available German-language resource for sentiment analysis",
        "Proceedings of the Seventh International Conference on Language Resources and Evaluation"),
    "loughran_mcdonald": Work(
        "article", "Loughran, T. and McDonald, B.", 2011,
        "When is a liability not a liability? Textual analysis, dictionaries, and 10-Ks",
        "The Journal of Finance", "66", "35--65"),
    "wordllama": Work(
        "misc", "Miller, D. L.", 2024, "WordLlama: Recycled token embeddings from large language models", "Software"),
    "margatina": Work(
        "inproceedings", "Margatina, K. and Baziotis, C. and Potamianos, A.", 2019,
        "Attention-based conditioning methods for external knowledge integration",
        "Proceedings of the 57th Annual Meeting of the Association for Computational Linguistics"),
}
# fmt: on
# These two have the same first author and year.
_CITED_AS = {"ppi": "Angelopoulos, Bates et al. 2023", "power_tuning": "Angelopoulos, Duchi and Zrnic 2023"}


class Citations:
    """A template calls this to cite a work, so its list has just what its text names."""

    def __init__(self) -> None:
        self._keys: set[str] = set()

    def __call__(self, *keys: str) -> str:
        self._keys.update(keys)
        return f"({'; '.join(_CITED_AS.get(key) or WORKS[key].cited for key in keys)})"

    def resources(self, names: Iterable[str]) -> str:
        """A user's own have nothing to cite."""
        return in_words([f"{name} {self(name)}" if name in WORKS else name for name in names])

    @property
    def works(self) -> dict[str, Work]:
        return {key: WORKS[key] for key in sorted(self._keys, key=lambda key: WORKS[key].authors)}

    @property
    def bibtex(self) -> str:
        return "\n".join(work.bibtex(key) for key, work in self.works.items())
