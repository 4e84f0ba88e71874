"""picture_text FILE: prints the text of an SVG picture, or of an HTML report and its pictures.

Fails unless the pictures are well-formed and the file has no script and names no other file.
"""

import sys
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

ZERO_WIDTH_SPACE = "\u200b"
IMAGE_START = "data:image/svg+xml,"
REPORT_TAGS = {"html", "meta", "style", "title", "h1", "ul", "li", "img"}


def print_picture(svg):
    for element in ElementTree.fromstring(svg).iter():
        assert not element.tag.endswith("}script")
        if element.tag.endswith("}text"):
            print("".join(element.itertext()).strip().replace(ZERO_WIDTH_SPACE, ""))


class Report(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag in REPORT_TAGS, tag
        if tag == "img":
            assert [name for name, _ in attributes] == ["alt", "src"]
            assert attributes[1][1].startswith(IMAGE_START)
            print_picture(unquote(attributes[1][1].removeprefix(IMAGE_START)))

    def handle_data(self, data):
        print(data)


with open(sys.argv[1], encoding="utf-8") as file:
    (Report().feed if sys.argv[1].endswith(".html") else print_picture)(file.read())
