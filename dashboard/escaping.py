"""Names of columns, classes and files stay text, wherever they are shown."""

import html
import re

# No more than it takes, as a screen reader reads out the backslashes in a widget's label.
_MARKUP = re.compile(r"[\\`*\[\]{}<>&$~|#:]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?= |$)")
# Streamlit finds icons, emoji, links and arrows after it has undone the backslashes. An invisible joiner
# inside each stops that.
_FOUND_LATER = re.compile(r"(?<=:)(?=\S)|(?<=\S)(?=@)|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE)
_JOINER = "\u2060"


def markdown_text(value: object) -> str:
    """For Markdown, which includes widget labels, metrics, captions, messages and the options of pills."""
    text = _FOUND_LATER.sub(_JOINER, " ".join(str(value).split()))
    return _MARKUP.sub(r"\\\g<0>", text)


def plotly_text(value: object) -> str:
    """For Plotly's labels and hover texts, which read tags, `$…$` and `%{…}`."""
    text = html.escape(" ".join(str(value).split()), quote=False)
    return text.replace("$", "&#36;").replace("%{", "%&#123;")
