"""Articles, pronouns, auxiliaries, modals, prepositions and conjunctions: a text's style, and not what it says.

The usual stop lists will not do: scikit-learn's has "cry", "alone" and "serious".
"""

from typing import NamedTuple


class _WordLists(NamedTuple):
    """One language's, with spaces between the words."""

    function_words: str
    yes_and_no: str = ""
    intensifiers: str = ""


_NO_LISTS = _WordLists("")
_LISTS = {
    "en": _WordLists(
        function_words="a an the this that these those some any each every all both either another other such one i "
        "me my mine myself you your yours yourself he him his himself she her hers herself it its itself we us our "
        "ours ourselves they them their theirs themselves who whom whose which what when where why how there here am "
        "is are was were be been being have has had having do does did doing will would shall should can could may "
        "might must of to in on at by for from with about as into onto over under up down out off through between "
        "after before during since until and or but if because so than then though although while whether not also "
        "just",
        yes_and_no="yes no",
        intensifiers="very really quite too rather fairly extremely totally absolutely completely utterly highly "
        "incredibly fucking freaking",
    ),
    "de": _WordLists(
        function_words="der die das den dem des dessen deren denen ein eine einen einem einer eines dies diese dieser "
        "dieses diesem diesen jede jeder jedes jedem jeden alle allen aller alles einige beide andere anderen solche "
        "welche welcher welches welchem welchen ich mich mir du dich dir er ihn ihm sie ihr ihnen es wir uns euch "
        "sich man selbst mein meine meinen meinem meiner meines dein deine deinen deinem deiner deines sein seine "
        "seinen seinem seiner seines ihre ihren ihrem ihrer ihres unser unsere unseren unserem unserer unseres euer "
        "eure euren eurem eurer eures wer wen wem was wie wo wann warum hier dort bin bist ist sind seid sei seien "
        "war warst waren wart wäre wärst wären gewesen habe hast hat haben habt hatte hattest hatten hätte hättest "
        "hätten gehabt werde wirst wird werden werdet wurde wurden würde würdest würden worden kann kannst können "
        "könnt konnte konnten könnte könnten muss musst müssen müsst musste mussten müsste müssten soll sollst sollen "
        "sollt sollte sollten will willst wollen wollt wollte wollten darf darfst dürfen dürft durfte durften dürfte "
        "dürften möchte möchtest möchten in im ins an am ans ab auf aus bei beim bis mit nach seit von vom zu zum zur "
        "für gegen um über unter vor hinter neben zwischen durch wegen während und oder aber sondern wenn falls weil "
        "dass sodass damit obwohl bevor nachdem als ob denn so da dann auch außerdem",
        yes_and_no="ja nein",
        intensifiers="sehr ganz ziemlich wirklich total absolut extrem völlig äußerst gar überaus",
    ),
    "es": _WordLists(
        function_words="el la los las lo un una unos unas este esta esto estos estas ese esa eso esos esas aquel "
        "aquella cada todo toda todos todas otro otra otros otras yo me mí mi mis tú te ti tu tus él ella usted "
        "ustedes le les se su sus nosotros nos nuestro nuestra vosotros os ellos ellas que qué quien quién cual cuál "
        "como cómo cuando cuándo donde dónde aquí allí soy eres es somos son era eran fue fueron sea será sería sido "
        "ser estoy estás está estamos están estaba estar he has ha hemos han había habría haber hay puedo puedes "
        "puede podemos pueden podía podría debo debes debe debemos deben debería de del a al en con por para sobre "
        "entre desde hasta hacia durante y e o u pero si porque aunque mientras también",
        yes_and_no="sí no",
        intensifiers="muy tan bastante realmente totalmente absolutamente completamente extremadamente sumamente",
    ),
    "fr": _WordLists(
        function_words="le la les l' un une des du ce c' cet cette ces cela ça chaque tout toute tous toutes autre "
        "autres je j' me m' moi mon ma mes tu te t' toi ton ta tes il elle on lui se s' son sa ses nous notre nos "
        "vous votre vos ils elles eux leur leurs y en qui que qu' quoi dont quel quelle où quand comme comment "
        "pourquoi ici là suis es est sommes êtes sont étais était étaient sera serait soit être ai as a avons avez "
        "ont avais avait avaient aura aurait eu avoir peux peut pouvons pouvez peuvent pouvait pourrait dois doit "
        "devons devez doivent devait devrait de d' à au aux dans sur sous avec par pour entre chez vers depuis "
        "pendant avant après et ou mais si parce car donc aussi",
        yes_and_no="oui non",
        intensifiers="très trop assez vraiment tellement totalement absolument complètement extrêmement",
    ),
    "it": _WordLists(
        function_words="il lo la i gli le l' un uno una un' questo questa questi queste quello quella quelli quelle "
        "ogni tutto tutta tutti tutte altro altra altri altre io mi me mio mia miei mie tu ti te tuo tua tuoi tue lui "
        "lei si suo sua suoi sue noi ci nostro nostra voi vi vostro vostra loro ne che chi cui quale come quando dove "
        "qui lì sono sei è siamo siete era erano sarà sarebbe sia essere ho hai ha abbiamo avete hanno aveva avrebbe "
        "avere posso puoi può possiamo possono poteva potrebbe devo devi deve dobbiamo devono doveva dovrebbe di del "
        "dello della dei degli delle a al allo alla ai agli alle da dal dalla dai in nel nello nella nei nelle con su "
        "sul sulla sui per tra fra durante dopo e ed o ma se perché mentre anche",
        yes_and_no="sì no",
        intensifiers="molto troppo abbastanza davvero veramente totalmente assolutamente completamente estremamente",
    ),
}


def function_words(language: str) -> frozenset[str]:
    return frozenset(_LISTS.get(language, _NO_LISTS).function_words.split())


def yes_and_no(language: str) -> frozenset[str]:
    return frozenset(_LISTS.get(language, _NO_LISTS).yes_and_no.split())


def intensifiers(language: str) -> frozenset[str]:
    return frozenset(_LISTS.get(language, _NO_LISTS).intensifiers.split())
