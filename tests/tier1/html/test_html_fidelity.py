"""The kinds in `fidelity/`, in other markup, and the cases beside them that must stay as they are."""

from unittest.mock import patch

import numpy as np
import pytest

from tests.support.html import markdown, prose, site_page


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<span>$</span><span>35</span><span>99</span>", "$35.99"),
        ("<sup>$</sup>1,299<sup>00</sup>", "$1,299.00"),
        ("1.299<sup>95</sup> €", "1.299,95 €"),
        ("<b>12</b> <small>50</small> zł", "**12**.50 zł"),
        ("35€<sup>99</sup>", "35€99"),
        ("£7.<sup>50</sup>", "£7.50"),
        ("£7<sup>.50</sup>", "£7.50"),
        ("<div><div>$</div> <div>47</div> <div>95</div></div>", "$47.95"),
        ("<div><div>89,</div><div><div>99</div><div>€</div></div></div>", "89,99€"),
        ("<div><div>$47</div><div>12 left</div></div>", "$47\n\n12 left"),
        ("<p>Now <b class=a>$2.98</b><span>$5.96</span></p>", "Now **$2.98** $5.96"),
        ("<div><span class=v>v3.5.0</span><time>2026-05-11</time></div>", "v3.5.0 2026-05-11"),
        ("<ul><li><span class=n>3</span><span class=w>eggs</span></ul>", "- 3 eggs"),
        ("<ul><li><span class=badge>Fixed</span>a crash</ul>", "- Fixed a crash"),
        (
            "<p><span class=initial>O</span>nce, un<span class=a>believ</span><span class=b>able</span>",
            "Once, unbelievable",
        ),
        (
            "<ul><li><i class='fa fa-check'></i>Export<li><i class='fa fa-times'></i>Audit</ul>",
            "- Export\n- ✗ Audit",
        ),
        ("<ul><li>Red <i class='fa fa-times'></i></ul>", "- Red"),
        ("<p><span><i class='fa fa-caret-down'></i>2.4%</span></p>", "▼2.4%"),
        ("<div><input type=checkbox checked disabled>Alarm fitted</div>", "[x] Alarm fitted"),
        ("<p>At <time datetime='2026-11-03'></time>.</p>", "At 2026-11-03."),
        ("<div><span class=set>6</span><span class=set>4</span></div>", "6 4"),
        ("<div><span>3</span><span>beds</span></div>", "3 beds"),
        ("<h2>connect<span class=badge>Deprecated</span></h2>", "## connect Deprecated"),
        ("<style>.v::after{content:attr(data-u)}</style><p>At <span class=v data-u=%>6.9</span>", "At 6.9%"),
        ("<style>.gone:after{content:' Cancelled'}</style><p class=gone>4 May", "4 May Cancelled"),
        ("<style>.t:after{content:attr(title);opacity:0}</style><p class=t title=Tip>4 May", "4 May"),
        ("<ul><li class=yes>Wifi<li class=no>Parking</ul>", "- Wifi\n- ✗ Parking"),
        ("<ul><li class=no>128<li class='my no hp'>Notice</ul>", "- 128\n- Notice"),
        (
            "<li><span class=r>Built in </span><span class=run>20</span><span class=run>24</span>",
            "Built in 2024",
        ),
        ("<div><span class=c1>15</span><span class=c1>00</span></div>", "1500"),
        ("<div><span>21</span><span>st century</span></div>", "21st century"),
        ("<div><span>Lunedì</span><span>chiuso</span></div>", "Lunedì chiuso"),
        ("<div><span>PUT</span><span>/pots</span></div>", "PUT /pots"),
        ("755<small><sub>8</sub></small>, 10<small><sup>3</sup></small>", "755_8, 10^3"),
        ("<span style='TEXT-DECORATION:LINE-THROUGH'>9</span> 7", "~~9~~ 7"),
        ("10<span style='position:relative;top:-4.0pt'>5</span>", "10^5"),
        ("10<font style=vertical-align:4px>−6</font> g<b style=vertical-align:4px>as</b>", "10^−6 g**as**"),
        ("<style>.p{color:red;.o{text-decoration:line-through}}</style><p class=p><i class=o>9", "*~~9~~*"),
        ("<style>.p{display:none;&.on{display:block}}</style><p class=p>no<p class='p on'>yes", "yes"),
        ("<style>:where(p) :is(.a,.b){text-decoration:line-through}</style><p><i class=b>9", "*~~9~~*"),
        ("<style>p:not(.a,.b,.c){display:none}</style><p class=b>yes", "yes"),
        ("<style>.a{display:block}p:where(.x).a{color:red}:where(.a){display:none}</style><p class=a>x", "x"),
        ("<style>.n:before{content:'-'}.n.up:before{content:none}</style><p class='n up'>5", "5"),
        ("<style>.i:after{content:'3'}.d:before{content:'– '}</style><p class='i d'>5", "5"),
        ("<style>li:before{content:counter(list-item,var(--s))'.'}</style><ol><li>x</ol>", "1. x"),
        ("<p>Tea<span role=tabpanel aria-label='Slide 1 of 3'></span>", "Tea"),
        ("<p>Voto:" + "<img src=/star_on.gif>" * 4 + "<img src=/star_off.gif>", "Voto: 4/5 stars"),
        (
            "<p>" + "<svg><use href=#star-full /></svg>" * 4 + "<svg><use href=#star-half /></svg>",
            "4.5/5 stars",
        ),
        ("<ul><li><svg><use xlink:href=/s.svg#cross /></svg>Sauna</ul>", "- ✗ Sauna"),
        ("<p class='hidden xl:hidden'>no<p>yes", "yes"),
        ("<p><span>" + "<img src=/star_on.gif>" * 4 + "<img src=/star_off.gif></span> 4.12", "4.12"),
        ("<big>7</big><u style='vertical-align:top;font-size:60%'>90</u> €", "7.90 €"),
        ("10<span class='align-top text-xs'>9</span>", "10^9"),
        ("<ul style=list-style-type:decimal><li>x<li>y</ul>", "1. x\n2. y"),
        ("<p>Giudizio <span title='4 su 5'><i></i></span>", "Giudizio 4 su 5"),
        ("<style>@supports (display:grid){.v{text-decoration:line-through}}</style><p class=v>9", "~~9~~"),
        ("<style>@supports (-moz-appearance:none){.v{display:none}}</style><p class=v>9", "9"),
        ("<p>Energy class <img src=c.svg alt=C width=40>", "Energy class C"),
        (
            "<table><tr><th>Term<th>Rate<tr><td><b class=l>Term</b>1 year<td><b class=l>Rate:</b>4%</table>",
            "| Term | Rate |\n| --- | --- |\n| 1 year | 4% |",
        ),
        ("<p class='star-rating Three'></p>", "3/5 stars"),
        ("<div><i class=star-1></i><i class=star-2></i></div>", ""),
        ("<ol style='list-style-type:lower-greek'><li>x<li>y</ol>", "- α. x\n- β. y"),
        (
            "<style>ol{counter-reset:c}li:before{counter-increment:c;content:counters(c,'.') ' '}</style>"
            "<ol><li>x<ol><li>y<li>z</ol><li>w</ol>",
            "1. x\n   - 1.1 y\n   - 1.2 z\n2. w",
        ),
        (
            "<style>body{counter-reset:s 4}h2{counter-increment:s}"
            "h2::before{content:'\\a7 ' counter(s,upper-roman)}"
            "</style><h2>Fees</h2><h2>Fines</h2>",
            "## §V Fees\n\n## §VI Fines",
        ),
        ("<p class=md:hidden>Tap us</p><p class='hidden md:block'>Ring us</p>", "Ring us"),
        ("<style>.p{display:none}:checked~.p{display:block}</style><p class=p>Folded", "Folded"),
        ("<div class=attr>def f():<label class=view-source-button>View Source</label></div>", "def f():"),
        (
            "<table class=memberdecls><tr><td class=memItemLeft>bool<td class=memItemRight>good()</table>",
            "bool good()",
        ),
        ("<span class=price>24<sup>90</sup></span>", "24.90"),
        ("<div><div class=whole>$19</div><div class=cents>95</div></div>", "$19.95"),
        ("<span class=a-offscreen>$5.99</span><span aria-hidden=true>$5<span>99</span></span>", "$5.99"),
        ("$4.50<sup>12</sup>", "$4.50^12"),
        ("$10<sup>9</sup> in all", "$10^9 in all"),
        ("<span class=d>1</span><span class=d>2</span> and 20<mark>24</mark>", "12 and 2024"),
        ("<span class=year>2024</span><span class=n>17</span>", "2024 17"),
        ("2<sup>3</sup>/<sub>4</sub> cups", "2 3/4 cups"),
        ("2<span class=sr-only>+</span><span class=num>3</span>⁄<span class=den>4</span>", "2 3⁄4"),
        ("5<span><span class=numerator>1</span><span class=denominator>8</span></span>", "5 1/8"),
        ("5<span class=frac>1/8</span>", "5 1/8"),
        ("10<sup>3</sup>/<b>4</b>, m<sup>3</sup>/s", "10^3/**4**, m^3/s"),
        ("2<sup>2<sup>n</sup></sup>, e<sup>−x/2</sup>, 10<sup>–3</sup>", "2^(2^n), e^(−x/2), 10^–3"),
        ("<i>10</i><span><sup>1,5</sup></span>", "*10*^1,5"),
        ("<style>.up{vertical-align:super}</style>10<span class=up>4</span>", "10^4"),
        ("10<span style='position:relative;top:-.5em;font-size:75%'>4</span>", "10^4"),
        (
            "77<span style='vertical-align:sub'>8</span>, log<sub>2</sub>8, FF<sub>16</sub>",
            "77_8, log_2 8, FF16",
        ),
        ("In 2019<sup><a href=#n>3</a></sup>, 2019<a href=#m><sup>4</sup></a>", "In 2019[3], 2019[4]"),
        ("<pre>2<sup>31</sup> - 1</pre>", "```\n2^31 - 1\n```"),
        ("<pre>a\n<ins>b</ins></pre>", "```\na\nb\n```"),
        (
            "<style>.n::before{content:'\\2212'}.p:after{content:'%'}</style><b class='n p'>4.5</b>",
            "**−4.5%**",
        ),
        ("<style>.c:before{content:'.'}</style>$35<span class=c>99</span>", "$35.99"),
        ("<style>li:before,.x:before{content:'- '}</style><ul><li>5</ul><p class=x>Tea", "- 5\n\nTea"),
        ("Option&lt;<span>T</span>&gt;", "Option\\<T>"),
        ("<code>2<sup>31</sup></code>", "`2^31`"),
        ("<span style='text-decoration: red line-through'>$9</span> $7", "~~$9~~ $7"),
        ("<span class='text-sm line-through'>$9</span><span>$7</span>", "~~$9~~ $7"),
        ("<s>$145</s><span>19% off</span>", "~~$145~~ 19% off"),
        ("<span class=price--compare>$9</span> <span>$7</span>", "~~$9~~ $7"),
        (
            "<div><div><b class=regular-price>28,68 €</b></div><div class=current-price>22 € -9%</div></div>",
            "**~~28,68 €~~**\n\n22 € -9%",
        ),
        ("<span class=regular-price>$9</span> <span class=final-price>$9.00</span>", "$9 $9.00"),
        ("<select id=s1><option>Small<option>Large</select>", "Small; Large"),
        ("<select name=category><option>Stalls $45<option>Circle $29</select>", "Stalls $45; Circle $29"),
        ("<p><span class=original-price>$9</span></p>", "$9"),
        ("<style>li.done{text-decoration:line-through}</style><li class=done>Tea", "~~Tea~~"),
        ("<style>a:hover, .x .y{text-decoration:line-through}</style><span class=y>$9</span>", "$9"),
        ("<style>[data-old]{text-decoration:line-through}</style><span data-old>$9</span>", "~~$9~~"),
        ("Got <span class=rating title='3.5 of 5'><i></i><i></i></span>.", "Got 3.5 of 5 ."),
        (
            "<div class=stars>" + "<i class='fa fa-star'></i>" * 3 + "<i class='fa fa-star-o'></i>" * 2,
            "3/5 stars",
        ),
        ("<span class=stars><b class=filled>★★★★</b><b>★</b></span>", "4/5 stars"),
        ("<span aria-label='Note : 2 sur 5'>★★★★★</span>", "Note : 2 sur 5"),
        ("<span><span class=sr-only>2 of 5</span><span aria-hidden=true>★★★★★</span></span>", "2 of 5"),
        ("Rated <img src=s.png alt='4 out of 5 stars' height=16> here", "Rated 4 out of 5 stars here"),
        ("★★★☆☆ <span role=img aria-label=fire>🔥</span>", "★★★☆☆ 🔥"),
        ("Disk <meter value=3 max=8></meter>", "Disk 3/8"),
        ("<form><label>Port <input value=8080></label><input type=password value=x9></form>", "Port 8080"),
        ("<form><input name=q value='tea 2'><input value='Your name'></form>", ""),
        ("Size <select><option value=''>Pick<option>S<option selected>M</select>", "Size S; M (selected)"),
        ("<textarea>a = 1\nb = 2</textarea>", "```\na = 1\nb = 2\n```"),
        ("<svg><text><tspan x=0>12</tspan><tspan x=0>34</tspan></text><text>kg</text></svg>", "12 34 · kg"),
        (
            "<p><b>Run</b> <button>the second check</button> <i>before you leave the harbour</i></p>",
            "**Run** the second check *before you leave the harbour*",
        ),
        ("<button><b>GET</b><i>/v1/teas</i></button><button>Copy</button>", "GET /v1/teas"),
        ("<button><b>Tin</b><i>$4</i></button>", "**Tin** *$4*"),
        ("<h3><button><span>DELETE</span><span>/v2/pots/:id</span></button></h3>", "### DELETE /v2/pots/:id"),
        ("<button><div>/</div><div>v1</div><div>/</div><div>{id}</div></button>", "/v1/{id}"),
        (
            "<table><tr><th>Perk<th>Has<tr><td>Wifi<td><i class=material-icons>done</i></table>",
            "| Perk | Has |\n| --- | --- |\n| Wifi | ✓ |",
        ),
        (
            "<table><tr><th>Farm<th>Loads<tr><td>Hill<td><table><tr><td>Mon<td>3</table></table>",
            "| Farm | Loads |\n| --- | --- |\n| Hill | Mon 3 |",
        ),
        ("<p>Tea <b class=stars><i style=width:70%>★★★★★</i><i class=off>★★★★★</i></b>", "Tea **70%**"),
        (
            "<p>Boil<span hidden> for an hour.</span> <button>Show more</button>",
            "Boil for an hour. Show more",
        ),
        (
            "<p>Boil<span hidden> for an hour.</span> <a href=/x>More</a>",
            "Boil [More](https://kettle.example/x)",
        ),
        ("<p>It was <span class=spoiler style=color:transparent>the cook</span>.", "It was the cook."),
        ("<div><div>1<br>2</div><pre>a\nb</pre></div>", "```\na\nb\n```"),
        ("24<sup>€90</sup>, 59<sup>90</sup> TL", "24€90, 59.90 TL"),
        ("$18<sup class=footnote>12</sup>, 7<a href=#n>1</a> hours<p id=n>x", "$18[12], 7[1] hours\n\nx"),
        ("17<span class=sub>8</span>, Tea<span class=sub> for two</span>", "17_8, Tea for two"),
        ("<p>Up 40<span class=sidenote>12 pots</span> a day", "Up 40 (12 pots) a day"),
        ("<span class=prix-barre>9 €</span> <i class=precio-anterior>8</i> 7", "~~9 €~~ *~~8~~* 7"),
        ("<span class=regular-price>$19</span> <span class=special-price>$7</span>", "~~$19~~ $7"),
        ("<span class=regular-price>$9</span> <span class=sale-price>$9</span> 2 left", "$9 $9 2 left"),
        ("<span class=regular-price>$9</span> <span class=wholesale-price>$7</span>", "$9 $7"),
        ("<div><span><s>25 €</s></span><span>19 €</span></div>", "~~25 €~~ 19 €"),
        ("<style>p i:first-child{text-decoration:line-through}</style><p><i>9</i> <i>7</i>", "*~~9~~* *7*"),
        ("<style>@layer u{.y{text-decoration:line-through}}</style><span class=y>9</span>", "~~9~~"),
        ("<style>@layer u{@media print{.y{text-decoration:line-through}}}</style><p class=y>9", "9"),
        ("<p class='[&>i]:line-through'><i>9</i> 7 <b><i>5</i></b>", "*~~9~~* 7 ***5***"),
        ("<p class='[&_.old]:line-through'><span><span class=old>9</span></span> 7", "~~9~~ 7"),
        ("<p class='*:line-through'><span>9</span> 7", "~~9~~ 7"),
        ("<p class='[&>u:hover]:line-through hover:[&>u]:line-through'><u>9</u> 7", "9 7"),
        ("<div class='[&_ol]:list-[lower-alpha]'><ol><li>x<li>y</ol></div>", "- a. x\n- b. y"),
        (
            "<ol start=10 style='list-style:cjk-ideographic'><li>x<li>y<li value=21>z</ol>",
            "- 十. x\n- 十一. y\n- 二十一. z",
        ),
        ("<ol start=10 style='list-style:cjk-heavenly-stem'><li>x<li>y</ol>", "- 癸. x\n- 一一. y"),
        ("<ol style='list-style-type:hangul'><li>x<li>y</ol>", "- 가. x\n- 나. y"),
        (
            "<style>h2{counter-increment:s}h2:before{content:'第' counter(s,japanese-informal) '条'}</style>"
            "<h2>Fees</h2>",
            "## 第一条 Fees",
        ),
        ("Open 9<sup>00</sup>–18<sup>30</sup>", "Open 9:00–18:30"),
        ("Sat 10<sup>30</sup>-14<sup>15</sup>", "Sat 10:30-14:15"),
        ("Beginn 18<sup>30</sup> Uhr", "Beginn 18:30 Uhr"),
        ("Doors open at 18<sup>30</sup>.", "Doors open at 18:30."),
        ("From 2<sup>10</sup> to 2<sup>30</sup> bytes", "From 2^10 to 2^30 bytes"),
        ("At 10<sup>15</sup>–10<sup>20</sup> Hz", "At 10^15–10^20 Hz"),
        ("From 3<sup>15</sup> to 3<sup>30</sup> - 500", "From 3^15 to 3^30 - 500"),
        ("10<sup>30</sup>–14<sup>00</sup>", "10:30–14:00"),
        ("We arrive at 3<sup>20</sup> = 9<sup>10</sup>", "We arrive at 3^20 = 9^10"),
        ("<ol class='pl-5 list-[upper-roman]'><li>x<li>y</ol>", "- I. x\n- II. y"),
        ("<style>li::before{content:counter(n,lower-alpha)}</style><ol><li>x<li>y</ol>", "- a. x\n- b. y"),
        ("<p class=govuk-!-display-none>no<p>yes", "yes"),
        (
            "<p><i class='bi-star-fill'></i><i class=bi-star-half></i>" + "<i class=bi-star></i>" * 3,
            "1.5/5 stars",
        ),
        ("<p>" + "<span class=text-yellow>★</span>" * 2 + "<span class=text-gray>★</span>" * 3, "2/5 stars"),
        ("<span class=stars style='--rating:3.7'>★★★★★</span>", "3.7"),
        ("<span class=rating-box><span style='width:80%'>★★★★★</span></span>", "80%"),
        ("4<sup>99</sup><sup>*</sup> €, <b>$</b><b>9</b><b>95</b>", "4.99\\* €, $**9**.95"),
        (
            "<span class='ui_bubble_rating bubble_45'></span><span class='rating rating-40'></span>",
            "4.5 Rating: 40",
        ),
        ("<p><svg></svg><svg></svg><span class=sr-only>3 sur 5</span>", "3 sur 5"),
        (
            "<span class=stars>"
            + "".join(f"<i class=material-icons>star{n}</i>" for n in ("", "", "", "_half", "_border")),
            "3.5/5 stars",
        ),
        ("<button>Returns</button><div x-show=open hidden>30 days</div>", "Returns\n\n30 days"),
        ("<button>Copy</button><div x-show=copied hidden>Copied</div><p>Tea", "Tea"),
        ("<fieldset><legend>Grind</legend><label>Fine</label></fieldset>", "Grind\n\nFine"),
        ("<div class=math>If \\(a\\) then \\(b\\) holds.</div>", "If \\(a\\) then \\(b\\) holds."),
        (
            "<iframe srcdoc='<style>.a{display:none}</style><p class=a>no</p>yes'></iframe>"
            "<p class=a>too</p>",
            "yes\n\ntoo",
        ),
        ("<ol type=I start=4><li>a<li><p>b</ol>", "- IV. a\n- V. b"),
        ("<ol style='list-style:lower-alpha'><li>x<li>y</ol>", "- a. x\n- b. y"),
        ("<ol reversed start=10><li>x<li>y</ol>", "- 10. x\n- 9. y"),
        ("<ol><li>x<li value=7>y<li>z</ol>", "- 1. x\n- 7. y\n- 8. z"),
        ("<ol><li value=3>x<li>y</ol>", "3. x\n4. y"),
    ],
)
def test_value_reads_as_it_is_seen(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        "<pre><span class=line>a</span>\n<span class='line diff remove'>b</span>\n"
        "<span class='line diff add'>c</span></pre>",
        "<style>.o::before{content:'-'}.n::before{content:'+'}</style>"
        "<pre>a\n<span class=o>b</span>\n<span class=n>c</span></pre>",
        "<table class=diff><tr><td class=line_content>a<tr><td class='line_content old'>b"
        "<tr><td class='line_content new'>c</table>",
        "<pre>a\n<span data-diff=->b</span>\n<span data-diff=+>c</span></pre>",
        "<pre>a\n<span data-line-diff=remove>b</span>\n<span data-line-diff=add>c</span></pre>",
        """<pre><code><span class=block>a</span><span class="block before:content-['-']">b</span>"""
        """<span class="block before:content-['+']">c</span></code></pre>""",
        "<table class=Diff_table__a><tr><td>1<td><code>a</code><tr class=Diff_lineRemoved__b><td>2"
        "<td><code>b</code><tr class=Diff_lineAdded__c><td>2<td><code>c</code></table>",
        "<div class=diff-container><div><div class=common><a>1</a><pre>a</pre></div>"
        "<div class=deletion><a>2</a><pre>b</pre></div><div class=addition><pre>c</pre></div></div></div>",
        "<div><div><div class=patch><div>a</div><div class=del>b</div><div class=ins>c</div></div>",
        "<ol class=diff><li><code>a</code><li class=del><code>b</code><li class=added><code>c</code></ol>",
        "<pre>a\n<del>b</del>\n<ins>c</ins></pre>",
        "<pre> a\n<span class=deletion>-b</span>\n<span class=addition>+c</span></pre>",
        "<div class=diff><div>a</div><div class=removed>b</div><div class=added>c</div></div>",
        "<table><tr><td>1<td><code>a</code><tr class=deleted><td>2<td><code>b</code>"
        "<tr class=inserted><td>2<td><code>c</code></table>",
        "<table class=diff><tr><td class='diff-context diff-side-deleted'>a"
        "<td class='diff-context diff-side-added'>a"
        "<tr><td class=diff-marker data-marker=−><td class=diff-deletedline>b"
        "<td class=diff-marker data-marker=+><td class=diff-addedline>c</table>",
    ],
)
def test_diff_keeps_its_signs(html):
    assert [line.strip() for line in markdown(html).splitlines()[1:-1]] == ["a", "-b", "+c"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            "<tr><th>a<th>b<tbody><tr><td rowspan=0>c<td>1<tr><td>2<tbody><tr><td>d<td>3",
            ["a | b", "c | 1", "c | 2", "d | 3"],
        ),
        ("<tr><th>a<th>b<tr><th colspan=2>Summer<tr><td>c<td>1", ["a | b", "Summer | ", "c | 1"]),
        ("<tr><th>a<th>b<th>c<tr><td>Fee<td colspan=2>Free", ["a | b | c", "Fee | Free | Free"]),
        ("<tr><th>a<th>b<tr><td style='visibility:hidden'>x<td>1", ["a | b", " | 1"]),
        (
            "<tr><th>a<th>b<tr><td><svg data-testid=CheckIcon></svg><td><svg data-testid=CloseIcon></svg>",
            ["a | b", "✓ | ✗"],
        ),
        ("<tr><th>a<th>b<tr class=added><td><code>x</code><td>new", ["a | b", "`x` | new"]),
        (
            "<tr><td class=add-on>Lid<td><code>L1</code><tr><td>Pot<td><code>P1</code>",
            ["Lid | `L1`", "Pot | `P1`"],
        ),
    ],
)
def test_cell_stays_under_its_heading(rows, expected):
    header, _, *body = markdown(f"<table>{rows}</table>").split("\n")
    assert [header, *body] == [f"| {line} |" for line in expected]


FARE = "<p>A day return costs 14 euros, and a child pays half of that.</p>"


@pytest.mark.parametrize(
    "html",
    [
        f"<div class=only-mobile>{FARE}</div><div class=only-desktop>{FARE}</div>",
        f"<div class='d-none d-md-block'>{FARE}</div><div class=d-md-none>{FARE}</div>",
        f"<div class=x1>{FARE}</div>\n<div class=x2>{FARE}</div>",
        f"<div><div class=fareMobile>{FARE}</div></div>{prose(2, 7)}<div>{FARE}</div>",
        f"<style>.a{{display:none}}@media(max-width:40em){{.a{{display:block}}}}</style>"
        f"<p class=a>Return: 14 euros</p>{FARE}",
        f"{FARE}<div class='raw gl-hidden'>14 euros</div><div class=note--hidden>14 euros</div>",
        "<table class=desktop><tr><th>Ticket<th>Fare<tr><td>Return<td>14 euros<tr><td>Single<td>8</table>"
        "<ul class=mobile><li>Ticket Return, Fare 14 euros<li>Ticket Single, Fare 8</ul>",
        "<table class=only-pc><tr><th>Ticket<th>Fare<tr><td>Return<td>14 euros<tr><td>Single<td>8</table>"
        "<dl class=only-sp><dt>Return<dd>14 euros<dt>Single<dd>8</dl>",
        f"<div class='overflow-hidden md:hidden x-hidden'>{FARE}</div>",
    ],
)
def test_block_is_read_once(html):
    assert markdown(site_page(f"<h1>Fares</h1>{prose(3)}{html}{prose(3, 3)}")).count("14 euros") == 1


def test_notice_above_the_headline_is_kept():
    notice = "<div class=banner>This guide is for an old release, and is no longer updated.</div>"
    assert "no longer" in markdown(site_page(f"{notice}<article><h1>Kettle guide</h1>{prose(6)}</article>"))


def test_blocks_that_differ_are_both_read():
    html = "<p class=mobile>The plan costs $5.</p><p class=desktop>The plan costs $9.</p>"
    html += "<b class=a>1</b><b class=b>1</b>"
    assert markdown(html) == "The plan costs $5.\n\nThe plan costs $9.\n\n**1** **1**"


NOTED = (
    "<p>Most of the boats that left the harbour last year were on time, the company says in its report.{}</p>"
)
ENDINGS = [
    NOTED.format("<a href='#x'>†</a>") + "<div class=small-print><div id=x>needle</div></div>",
    NOTED.format("<sup>1</sup>") + "<aside><p><sup>1</sup> needle</p></aside>",
    NOTED.format("*") + "<footer><small>* needle</small></footer>",
    NOTED.format(" [1]") + "<div class=x><h3>Lähteet</h3><ol><li><a href=/a>needle</a></ol></div>",
    "<div class=x><h3>Quellen</h3><ul><li><a href=/a>needle</a><li><a href=/b>Other</a></ul></div>",
    "<div class=x><p><i>Korrektur: In einer früheren Fassung stand needle.</i></p></div>",
    "<aside><p>Une version précédente de cet article disait needle.</p></aside>",
    "<p>Le port est offert* dès demain.</p><aside class=legal><p>* Hors needle.</p></aside>",
    NOTED.format("¹") + "<footer><small>¹ needle</small></footer>",
    NOTED.format("（注2）") + "<footer><small>（注2）needle</small></footer>",
    "<aside><b>Oprava:</b> V textu mělo stát needle.</aside>",
    NOTED.format("※1") + "<footer><small>※1 needle</small></footer>",
    "<div class=field><div class=field__label>Fee</div><div class=field__item>needle</div></div>",
    "<form><label>Size</label><select name=a><option>needle, 8 €<option>Large, 29 €</select></form>",
    "<div class=x>"
    + "".join(f"<a href=/{n}><div>needle</div><div>{n}00円/月</div></a>" for n in (9, 29))
    + "</div>",
    "<p class=x>Bring the needle too.</p>",
    "<div class=x><h2>To bring</h2><div>Coat</div><div>needle</div><div>Card</div></div>",
    "<ul class=x><li><input type=checkbox> Coat<li><input type=checkbox> needle<li>"
    "<input type=checkbox> Card</ul>",
    "<div class=x><details><summary>Boats</summary>needle</details></div>",
    "<div class=x><div class=q><button aria-expanded=false>Dogs?</button><div hidden>needle</div>"
    "</div></div>",
    "<section class=x><div class=a><b>Free</b><p>needle</p></div><div class='b top'><b>Plus</b>"
    "<p>9 €</p><a href=/b>Buy</a></div>"
    "<div class=a><b>Max</b><p>19 €</p><a href=/b>Buy</a></div></section>",
]
RELATED = "<div class=related><h3>More</h3><ul><li><a href=/p>Puffins are back</a></ul></div>"


@pytest.mark.parametrize("wrapper", ["<article>{}</article>", "<main>{}</main>", "{}"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_article_keeps_its_ending(ending, wrapper):
    text = markdown(site_page(wrapper.format(f"<h1>Kettle guide</h1>{prose(6)}{ending}{RELATED}")))
    assert "needle" in text
    assert "Puffins" not in text
    assert "Menu" not in text


@pytest.mark.parametrize(
    "lead",
    [
        "<p class=x>Fares needle 6%.</p>",
        "<h2>Fares needle in April</h2>",
        "<div class=teaser>Fares needle by 6%.</div>",
        "<figure><figcaption>Foto: AP</figcaption></figure><div class=x>In May all fares needle by 6%</div>",
        "<div class=dek>Fares needle 6%</div>",
        "<div class=x><b>Fares needle by 6%</b></div>",
    ],
)
def test_article_keeps_its_lead(lead):
    html = f"<header><h1>Kettle guide</h1>{lead}<a href=/s>Share</a></header><div class=body>{prose(6)}</div>"
    assert "needle" in markdown(site_page(f"<article>{html}</article>"))


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Notice</h1><div class=x-sidebar-right>{}</div>",
        "<div class='layout has-sidebar'><h2>Notice</h2>{}</div>",
        "<div class='content with-nav sidebar'><h2>Notice</h2>{}</div>",
        "<div class=page-with-footer>{}</div>",
        "<body style='visibility:hidden'><h1>Notice</h1>{}",
        "<style>body{{visibility:hidden}}</style><h1>Notice</h1>{}",
        "<style>.wait{{display:none}}</style><body class=wait>{}",
        "<div id=page style='visibility:hidden'><h2>Notice</h2>{}</div>",
        "<body hidden>{}",
    ],
)
def test_short_article_outlives_its_wrapper(html):
    text = markdown(html.format(prose(2)) + "<div class=footer>© Kettle</div>")
    assert "Part 0" in text
    assert "Part 1" in text


@pytest.mark.parametrize("name", ["unlocked", "not-premium", "paywall-free", "premium", "prepaid"])
def test_tab_is_not_taken_for_paid_text(name):
    html = f"<h1>Tea</h1><div class='tab-pane {name}' hidden>shown</div>"
    html += "<div class='tab-pane locked' hidden>secret</div>"
    assert markdown(html) == "# Tea\n\nshown"


@pytest.fixture
def model_keeps_only_prose():
    def chances(self, layout, hints, vote):
        return np.array([float(block.text.startswith("Part")) for block in layout.blocks])

    with patch("webstack_tier1.html.model.Model.chances", chances):
        yield


@pytest.mark.usefixtures("model_keeps_only_prose")
@pytest.mark.parametrize(
    "html",
    [
        "<div class=x><div>needle</div><button>/v1/jobs</button></div>",
        "<div class=x><label>needle</label><div><input readonly value=example.net:7443></div></div>",
        "<div class=x><h3><button aria-expanded=false>Cover</button></h3><div role=region>needle</div></div>",
        "<div class=x><svg><text>needle</text><text>41%</text><text>57%</text></svg></div>",
        "<div class=x><p>Depth of needle: 2 fathoms</p></div>",
        "<div class=x><div>needle</div><div>CHF 17</div></div>",
        "<div class=x><div>87%</div><div>needle</div><div>1.200</div><div>homes</div></div>",
    ],
)
def test_value_between_paragraphs_is_kept_with_its_label(html):
    assert "needle" in markdown(site_page(f"<h1>Kettle guide</h1>{prose(3)}{html}{prose(3, 3)}"))


@pytest.mark.usefixtures("model_keeps_only_prose")
def test_product_keeps_its_offer_and_not_those_of_others():
    offer = (
        "<div>25 zł</div><div><s>25 zł</s> 19 zł</div><div>76 zł/kg</div>"
        "<div class=rating aria-label='4.2 sur 5'></div>"
        "<form><select name='options[Size]'><option>Small<option>Large</select></form>"
    )
    facts = "<div role=tabpanel><table><tr><th>Weight<td>250 g<tr><th>Origin<td>Peru</table></div>"
    others = "<div class=related><a href=/p>Teapot</a><div>12 zł</div></div>"
    page = site_page(
        f"<h1>Kettle</h1>{offer}<div>{prose(5)}</div>{others}{facts}",
        head="<title>Kettle</title><meta property=og:type content=product>",
    )
    text = markdown(page)
    for fact in ("~~25 zł~~ 19 zł", "76 zł/kg", "4.2 sur 5", "Small; Large", "| Origin | Peru |"):
        assert fact in text
    assert "12 zł" not in text


@pytest.mark.usefixtures("model_keeps_only_prose")
@pytest.mark.parametrize(
    ("html", "value"),
    [
        ("<div>New</div><div class=price-box>$39.00</div>", "$39.00"),
        ("<div class=css-1a>£24.99</div>", "£24.99"),
        ("<div class=rating-result>73% of 100</div>", "73%"),
    ],
)
def test_product_that_declares_nothing_keeps_its_offer(html, value):
    assert value in markdown(site_page(f"<div><h1>Kettle guide</h1>{html}</div><div>{prose(5)}</div>"))


@pytest.mark.usefixtures("model_keeps_only_prose")
def test_manual_keeps_the_entry_beside_its_introduction():
    opening = f"<div><h1>Kettle guide</h1>{prose(6)}{'<pre>pour()</pre>' * 3}</div>"
    entry = "<div><h2>Size</h2><table><tr><th>Default<td><code>Size 4096</code></table></div>"
    assert "Size 4096" in markdown(site_page(opening + entry))


def post(author, text):
    return f"<div class=post><p class=author>by {author}</p><div class=words>{text}</div></div>"


@pytest.mark.usefixtures("model_keeps_only_prose")
def test_thread_keeps_its_only_reply():
    assert "5 A fuse" in markdown(site_page(post("Marta", prose(5)) + post("Jo", "Use the 5 A fuse.")))


@pytest.mark.usefixtures("model_keeps_only_prose")
def test_post_keeps_its_edit():
    assert "not 24 V" in markdown(site_page(post("Marta", f"{prose(5)}<br>EDIT: 12 V, not 24 V.")))


def test_short_page_keeps_the_note_in_its_footer():
    html = NOTED.format("<a href=#n>1</a>") + "<footer><p id=n>Before tax</p><p>© Kettle</p></footer>"
    assert markdown(html).endswith("\n\nBefore tax")


@pytest.mark.parametrize(
    ("html", "line"),
    [
        (f"<div class=s9>Service suspended</div><div class=b2>{prose(5)}</div>", "Service suspended"),
        (f"<div class=b2>{prose(5)}</div><div class=f2>Apply by 3 February</div>", "Apply by 3 February"),
        (
            f"{prose(3)}<div><div class=row><span>Sat</span> <span>9–13 h</span></div></div>{prose(2, 3)}",
            "Sat 9–13",
        ),
        (f"{prose(2)}<form><label><input type=radio name=s>1 kg €27</label></form>{prose(3, 2)}", "1 kg €27"),
        (
            f"{prose(2)}<table class=related><tr><th>Modules<th>Directives"
            "<tr><td><a href=/m><code>mod_tea</code></a>"
            f"<td><a href=/d><code>Brew</code></a></table>{prose(3, 2)}",
            "mod_tea",
        ),
    ],
)
def test_a_short_line_among_the_prose_is_kept(html, line):
    assert line in markdown(site_page(f"<h1>Kettle guide</h1>{html}"))
