from pathlib import Path

DOC = Path(__file__).parents[4] / "docs" / "changes.md"


def test_the_documented_comparison_prints_what_the_docs_show(cli, note):
    def compare(price):
        url = note(
            "prices", f"# Prices\n| Plan | Price |\n| --- | --- |\n| Solo | $9 |\n| Team | ${price} |\n"
        )
        return cli("extract", url, "--compare-to", "last", "--format", "md").stdout

    compare(35)
    assert "@@" + DOC.read_text().partition("@@")[2].partition("<!--")[0] in compare(39)
    assert cli("cache", "purge", "--tracked", "--json").json() == {"purged": 1}
