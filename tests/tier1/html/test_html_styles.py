"""What only a style says of a value: where it ends, what is written beside it, and how it is drawn."""

import pytest

from tests.support.html import markdown

PAIR = "<p>Loads: <span class=l><span class=n>12</span><span class=n>18</span></span> a day"
STACKED = "<p>Add 2<span class=f><span class=u>3</span><span class=d>4</span></span> cups"
ACROSS = ".w:after{content:'';position:absolute;left:0;right:0;top:50%;border-top:1px solid}"
STRIPE = ".w{background:linear-gradient(transparent 48%,red 48%,red 52%,transparent 52%)}"
FARES = "<table><tr><th>Trip<th>{}<tr><td>Day<td>12<sup>50</sup></table>"
WHEEL = "<span aria-hidden=true>" + "".join(f"<span>{digit}</span>" for digit in range(10)) + "</span>"
TINTED = '<span style="display:block;background:{}">{}</span>'
GONE, ADDED = TINTED.format("#ffebe9", "size = 1"), TINTED.format("rgba(46,160,67,.15)", "size = 2")


@pytest.mark.parametrize(
    ("css", "html", "expected"),
    [
        (".n{margin-right:1em}", PAIR, "12 18"),
        (".l span{padding:0 6px}", PAIR, "12 18"),
        (".l{display:inline-flex;gap:0 .5rem}", PAIR, "12 18"),
        (".n{display:block}", PAIR, "12 18"),
        (".n{margin:1em 0}", PAIR, "1218"),
        (".n{margin:1em}.l .n{margin:0}", PAIR, "1218"),
        ("@media print{.n{margin:1em}}", PAIR, "1218"),
        (".l{display:inline-flex}", PAIR, "1218"),
        (".c{margin-right:6px}", "<p><span class=c>O</span>nce", "Once"),
        (".c{padding:4px}", "<p>un<span class=c>believ</span>able", "unbelievable"),
        (".c{margin-left:4px}", "<p>$35<span class=c>99</span>", "$35.99"),
        ("", "<p>Open<span class=ml-2>daily</span>", "Open daily"),
        ("", "<dd><span class=a><span>$160</span></span><span class=b>50% off</span>", "$160 50% off"),
        ("", "<h2><span class=a>ACME</span><span class=b>Trail shoe</span></h2>", "ACME Trail shoe"),
        ("", "<p>€49.99<span class=b>VAT included</span>", "€49.99 VAT included"),
        ("", "<p>In <span class=highlight>Java</span>Script", "In JavaScript"),
        (".f{display:inline-flex;flex-direction:column}.u{border-bottom:1px solid}", STACKED, "2 3/4 cups"),
        (".f span{display:block}.d{border-top:solid 1px}", STACKED, "2 3/4 cups"),
        (".p:after{content:'.' attr(data-c)}", "<p>For <span class=p data-c=40>$27</span>", "$27.40"),
        (".p:before{content:'('}.p:after{content:')'}", "<p>Net <span class=p>420</span>", "Net (420)"),
        (ACROSS, "<p><span class=w>$90</span> $72", "~~$90~~ $72"),
        (ACROSS, "<p>Now <span class=w>or</span> never", "Now or never"),
        (ACROSS.replace("50%", "100%"), "<p>Now <span class=w>$90</span> a day", "Now $90 a day"),
        (".r{text-decoration:overline}", "<p>0.<span class=r>3</span>", "0.3\N{COMBINING OVERLINE}"),
        (".r{unicode-bidi:bidi-override;direction:rtl}", "<p><span class=r>4321 555</span>", "555 1234"),
        (STRIPE, "<p><span class=w>$90</span> $72", "~~$90~~ $72"),
        (STRIPE, "<p>Now <span class=w>or</span> never", "Now or never"),
        ("", "<p>Only 12<span>,</span><sup>50</sup> today", "12,50 today"),
        ("", FARES.format("Fare (EUR)"), "| 12.50 |"),
        ("", FARES.format("Fees"), "| 12.50 |"),
        ("", FARES.format("Feet"), "| 12^50 |"),
        ("", f"<pre>f({GONE}, {ADDED})</pre>".replace(":block", ":inline-block"), "f(size = 1, size = 2)"),
        ("", FARES.format("States"), "| 12^50 |"),
        ("", "<svg><text>10<tspan baseline-shift=super>6</tspan></text></svg>", "10^6"),
        ("", f"<p>Sold: <span aria-label=47>{WHEEL * 2}</span> boats", "Sold: 47 boats"),
        ("", f"<pre><code>{GONE}{ADDED}</code></pre>", "-size = 1\n+size = 2"),
        ("", f"<pre><code>{GONE}</code></pre>", "```\nsize = 1\n```"),
    ],
)
def test_a_value_reads_as_its_style_shows_it(css, html, expected):
    assert expected in markdown(f"<style>{css}</style>{html}")
