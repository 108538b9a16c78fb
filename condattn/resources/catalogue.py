"""The datasets, lexicons and vectors that condattn knows by name."""

from dataclasses import dataclass
from typing import Literal

from condattn.core.mentions import command, download_command

Kind = Literal["dataset", "lexicon", "vectors"]
OTHER_DATA = ("questions", "captions")  # kinds of dataset that are not for classifiers
DEFAULT_VECTORS = "condattn-en"
WORDLLAMA = "wordllama"
RANDOM_VECTORS = "random-256"
INCLUDED_VECTORS = (DEFAULT_VECTORS, WORDLLAMA, RANDOM_VECTORS)  # these give any word a vector, and list no words


@dataclass(frozen=True)
class Resource:
    name: str
    kind: Kind | Literal["questions", "captions"]
    about: str
    makers: str
    terms: str
    source: Literal["included", "download", "manual", "added"]
    where: str = ""  # for a manual one: where its makers hand it out
    shareable: bool = True  # whether a model that holds it may be passed on
    added: int = 0  # when, in nanoseconds
    earlier_names: tuple[str, ...] = ()

    @property
    def identity(self) -> str:
        return str(self.added or self.name)

    @property
    def how_to_get(self) -> str:
        if self.source == "download":
            return download_command(self.name)
        on_page = f"add it in the Library under the name {self.name}."
        return f"Get {self.where}, then " + command(f"run: condattn resources add {self.name} PATH", on_page)


_UNSTATED = "none stated"
# fmt: off
CATALOGUE = {resource.name: resource for resource in (
    Resource("starter", "dataset", "700 model-written texts, 7 emotions. A demo, no benchmark",
             "model-written and model-labelled for condattn", "MIT", "included"),
    Resource("goemotions", "dataset", "Reddit comments, 7 emotions", "Demszky et al. 2020", "CC BY 4.0", "download"),
    Resource("goemotions-28", "dataset", "Reddit comments, 28 labels", "Demszky et al. 2020", "CC BY 4.0",
             "download"),
    Resource("emobank", "dataset", "Sentences, valence from 1 to 5", "Buechel and Hahn 2017", "CC BY-SA 4.0",
             "download"),
    Resource("sst5", "dataset", "Film reviews, 5 degrees of sentiment", "Socher et al. 2013", _UNSTATED, "download"),
    Resource("sent17", "dataset", "Tweets, 3 sentiments", "Rosenthal et al. 2017", _UNSTATED, "download"),
    Resource("psychexp", "dataset", "Personal experiences, 7 emotions",
             "Wallbott and Scherer 1986; split by Felbo et al. 2017", _UNSTATED, "download"),
    Resource("irony18", "dataset", "Tweets, 4 kinds of irony", "Van Hee et al. 2018",
             "CC BY-NC-SA; academic use; no redistribution", "download"),
    Resource("scv1", "dataset", "Debate posts, sarcastic or not",
             "Lukin and Walker 2013; split by Felbo et al. 2017", "cite the makers", "download"),
    Resource("scv2", "dataset", "Debate posts, sarcastic or not",
             "Oraby et al. 2016; split by Felbo et al. 2017", "cite the makers", "download"),
    Resource("phrasebank", "dataset", "Financial news, 3 sentiments",
             "Malo et al. 2014", "CC BY-NC-SA 3.0", "download"),
    Resource("tweets_de", "dataset", "German tweets, 3 sentiments",
             "Cieliebak et al. 2017; split by Barbieri et al. 2022", _UNSTATED, "download"),
    Resource("tweet_spans", "dataset", "Tweets, 3 sentiments, with the words that people marked",
             "Kaggle's Tweet Sentiment Extraction, 2020", _UNSTATED, "download"),
    Resource("squad", "questions", "29,700 questions to train on, and SQuAD's dev set",
             "Rajpurkar et al. 2016; Miller et al. 2020", "CC BY-SA 4.0", "download"),
    Resource("ucm", "captions", "Five captions for each of 1,680 aerial photographs",
             "Qu et al. 2016; pictures by Yang and Newsam 2010", _UNSTATED, "download"),
    Resource("afinn", "lexicon", "Valence of 2,477 words", "Nielsen 2011", "open (ODbL)", "included"),
    Resource("vader", "lexicon", "Valence of 7,506 words and emoticons", "Hutto and Gilbert 2014", "MIT", "included"),
    Resource("empath", "lexicon", "194 topics and feelings", "Fast et al. 2016", "MIT", "included"),
    Resource("bing_liu", "lexicon", "Positive and negative words", "Hu and Liu 2004", "cite the makers", "download"),
    Resource("mpqa", "lexicon", "Subjectivity and polarity", "Wilson et al. 2005", "see mpqa.cs.pitt.edu", "download"),
    Resource("semeval15", "lexicon", "Valence of Twitter terms", "Kiritchenko et al. 2014", "research only", "manual",
             "the SemEval-2015 English Twitter Lexicon at saifmohammad.com/WebPages/SCL.html", shareable=False),
    Resource("emolex", "lexicon", "8 emotions and 2 sentiments", "Mohammad and Turney 2013", "research only", "manual",
             "the word-level file at saifmohammad.com/WebPages/NRC-Emotion-Lexicon.htm", shareable=False),
    Resource("liwc", "lexicon", "Psycholinguistic categories", "Tausczik and Pennebaker 2010", "proprietary", "manual",
             "your own licensed LIWC .dic or .dicx file", shareable=False),
    Resource("sentiws", "lexicon", "Valence of German words", "Remus et al. 2010", "non-commercial", "download"),
    Resource("loughran_mcdonald", "lexicon", "Sentiment and uncertainty in finance", "Loughran and McDonald 2011",
             "for research", "manual", "the master dictionary at sraf.nd.edu", shareable=False),
    Resource(DEFAULT_VECTORS, "vectors", "256 dimensions, for any English word",
             "from RoBERTa (Liu et al. 2019), all-mpnet-base-v2 and spaCy's vectors", "MIT, Apache-2.0 and CC0",
             "included"),
    Resource(WORDLLAMA, "vectors", "256 dimensions, built from word pieces", "Miller 2024", "MIT", "included"),
    Resource(RANDOM_VECTORS, "vectors", "256 random numbers for each word: a control that knows no meanings",
             "condattn", "MIT", "included"),
    Resource("spacy-lg", "vectors", "300 dimensions, from en_core_web_lg 3.8.0", "Explosion", "CC0", "manual",
             "the wheel in the release en_core_web_lg-3.8.0 of github.com/explosion/spacy-models"),
)}
# fmt: on


def terms_of(dataset: str | None) -> str:
    return CATALOGUE[dataset].terms if dataset in CATALOGUE else "your own"
