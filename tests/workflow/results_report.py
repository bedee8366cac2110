"""A results folder's report, taken apart."""

import html.parser


class Report(html.parser.HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.open, self.section, self.links = set(), [], "top", []
        self.text, self.figures, self.command = {"top": ""}, {}, ""
        self.rows = {}  # of each section's tables, as lists of the cells' texts
        self.feed((folder / "report.html").read_bytes().decode("utf-8"))
        assert self.open == []

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.add(tag)
        self.open += [tag] if tag != "meta" else []
        self.links += [attributes[name] for name in ("href", "src") if name in attributes]
        assert not {"nan", "inf", "-nan"} & set(attributes.values())
        if tag == "section":
            self.section = attributes["id"]
            self.text[self.section] = ""
        if tag == "tr":
            self.rows.setdefault(self.section, []).append([])
        if tag in ("td", "th"):
            self.rows[self.section][-1].append("")
        self.figures[self.section] = self.figures.get(self.section, 0) + (tag == "svg")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text[self.section] += data
        if {"td", "th"} & set(self.open):
            self.rows[self.section][-1][-1] += data.replace("\xa0", " ")
        self.command += data if self.open[-1:] == ["pre"] else ""
