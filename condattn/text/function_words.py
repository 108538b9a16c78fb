"""Articles, pronouns, auxiliaries, prepositions and conjunctions, which tell a text's style and not what it says.

The usual stop lists will not do: scikit-learn's has "cry", "alone" and "serious".
"""

_WORDS = {
    "en": "a an the this that these those some any each every all both either another other such one i me my mine "
    "myself you your yours yourself he him his himself she her hers herself it its itself we us our ours ourselves "
    "they them their theirs themselves who whom whose which what when where why how there here am is are was were be "
    "been being have has had having do does did doing will would shall should can could may might must of to in on at "
    "by for from with about as into onto over under up down out off through between after before during since until "
    "and or but if because so than then though although while whether not also just",
    "de": "der die das den dem des ein eine einen einem einer eines dies diese dieser dieses ich mich mir mein meine "
    "du dich dir dein deine er ihn ihm sein seine sie ihr ihre ihnen es wir uns unser euch sich man wer was wie wo bin "
    "bist ist sind seid war waren habe hast hat haben hatte wird werden wurde kann können in im an am auf aus bei mit "
    "nach von vom zu zum zur für um über unter vor durch und oder aber wenn weil dass als ob denn so da dann auch",
    "es": "el la los las lo un una unos unas este esta esto estos estas ese esa eso yo me mi mis tú te tu tus él ella "
    "le les se su sus nos ellos ellas que qué quien como cuando donde soy es son era fue ser estoy está están he ha "
    "han hay de del a al en con por para sobre entre desde hasta y e o u pero si porque también",
    "fr": "le la les l' un une des du ce c' cet cette ces je j' me m' moi mon ma mes tu te t' toi ton ta tes il elle "
    "on lui se s' son sa ses nous notre vous votre ils elles leur y en qui que qu' quoi où quand comme suis es est "
    "sont était être ai as a avons avez ont avoir de d' à au aux dans sur sous avec par pour et ou mais si parce car",
    "it": "il lo la i gli le l' un uno una un' questo questa quello quella io mi me mio mia tu ti te tuo tua lui lei "
    "si suo sua noi ci voi vi loro ne che chi cui come quando dove sono sei è era essere ho hai ha hanno avere di del "
    "della dei delle a al alla ai da dal in nel nella con su sul per tra fra e ed o ma se perché anche",
}


def function_words(language: str) -> frozenset[str]:
    return frozenset(_WORDS.get(language, "").split())
