"""The text that a browser would show, for texts that were scraped with their markup."""

import html
import re

_BLOCKS = (
    "address|article|aside|blockquote|body|br|caption|center|dd|div|dl|dt|figcaption|figure|footer|form|h[1-6]|head|"
    "header|hr|html|li|main|nav|ol|option|p|pre|section|table|tbody|td|tfoot|th|thead|title|tr|ul"
)
_INLINE = (
    "a|abbr|b|big|button|cite|code|del|em|font|i|iframe|img|input|ins|label|link|mark|meta|q|s|script|small|span|"
    "strike|strong|style|sub|sup|time|tt|u|wbr"
)
# People type <grin> and "a<b and c>d" too, so it takes one of HTML's own tags, bare or with an attribute's value.
_SURE_SIGN = re.compile(rf"</?(?:{_BLOCKS}|{_INLINE})(?:\s*/?>|\s[^<>=]*=[^<>]*+>)|<!--|<!doctype", re.IGNORECASE)
# html.parser takes quadratic time on tags that are never closed, in some of the Pythons that we support.
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"|<(?P<hidden>script|style|title)\b.*?(?:</(?P=hidden)\s*>|\Z)"
    rf"""|</?(?:(?P<block>{_BLOCKS})|[!?]?[a-z][\w:-]*)(?=[\s/>])(?>(?:"[^"<]*"|'[^'<]*'|[^<>])*)>""",
    re.IGNORECASE | re.DOTALL,
)
_SOURCE_SPACE = re.compile(r"[ \t\r\n]+")
_ESCAPED_BREAK = re.compile(r"&lt;/?(?:br|p) ?/?&gt;", re.IGNORECASE)


def shown_text(text: str) -> str:
    """Without tags, and with a line for each block. Another text keeps its entities, which the tokeniser reads."""
    if "&lt;" in text:
        text = _ESCAPED_BREAK.sub("\n", text)
    if "<" not in text or not _SURE_SIGN.search(text):
        return text
    on_one_line = _SOURCE_SPACE.sub(" ", text)
    return html.unescape(_MARKUP.sub(lambda tag: "\n" if tag["block"] else "", on_one_line)).strip()
