"""Prices, ratings and counts as shops print them, in any locale."""

import re
from typing import NamedTuple

from webstack_common.items import number

# fmt: off
_SIGNS = {
    "R$": "BRL", "US$": "USD", "CA$": "CAD", "C$": "CAD", "CDN$": "CAD", "AU$": "AUD", "A$": "AUD",
    "MX$": "MXN", "S$": "SGD", "SG$": "SGD", "NZ$": "NZD", "HK$": "HKD", "NT$": "TWD", "E£": "EGP",
    "€": "EUR", "£": "GBP", "￡": "GBP", "₹": "INR", "₩": "KRW", "₺": "TRY", "TL": "TRY", "₪": "ILS",
    "zł": "PLN", "Kč": "CZK", "₽": "RUB", "руб": "RUB", "₴": "UAH", "грн": "UAH", "円": "JPY",
    "ريال": "SAR", "درهم": "AED", "جنيه": "EGP",
}
# fmt: on
_DOLLARS = {"us": "USD", "ca": "CAD", "au": "AUD", "mx": "MXN", "sg": "SGD", "nz": "NZD", "hk": "HKD"}
_DOLLARS |= {"ar": "ARS", "cl": "CLP", "co": "COP", "tw": "TWD"}
_YEN = {"jp": "JPY", "cn": "CNY"}
_BY_COUNTRY = {"$": _DOLLARS, "¥": _YEN, "￥": _YEN, "kr": {"se": "SEK", "no": "NOK", "dk": "DKK"}}
_BY_COUNTRY["R"] = {"za": "ZAR"}
_IN_THOUSANDTHS = ("KWD", "BHD", "OMR", "JOD", "TND")
_CODES = {*_SIGNS.values(), *(code for codes in _BY_COUNTRY.values() for code in codes.values())}
_CODES |= {*_IN_THOUSANDTHS, "CHF", "HUF", "RON", "THB", "MYR", "PHP", "IDR", "VND", "PEN", "QAR", "NGN"}

_SIGN = "|".join(
    re.escape(sign).replace(r"\$", r" ?\$") if len(sign) > 1 else re.escape(sign)
    for sign in sorted({*_SIGNS, *_BY_COUNTRY, *_CODES}, key=len, reverse=True)
)
_AMOUNT = r"\d{1,15}(?:[.,]\d{1,3}(?!\d)|[ '’]\d{3}(?!\d)){0,6}"
_PRICE = re.compile(
    rf"(?<![A-Za-z])(?P<before>{_SIGN}) ?(?P<first>{_AMOUNT})"
    rf"|(?<![\d.,])(?P<second>{_AMOUNT}) ?(?P<after>{_SIGN})(?![A-Za-z$\d]|(?<=\$) \d)"
)


class Price(NamedTuple):
    amount: int | float
    currency: str
    """The ISO code, or the sign as printed where the country does not settle it."""


def prices_in(text: str, country: str) -> list[Price]:
    """`country`, in lower case, says whose `$`, `¥` or `kr` it is."""
    found = []
    for match in _PRICE.finditer(" ".join(text.split())):
        sign = (match["before"] or match["after"]).replace(" ", "")
        currency = _SIGNS.get(sign) or _BY_COUNTRY.get(sign, {}).get(country, sign)
        *groups, last = re.split("[.,]", re.sub(r"[^\d.,]", "", match["first"] or match["second"]))
        # `R$1.199` is over a thousand: only a few currencies have three decimals.
        is_whole = not groups or (len(last) == 3 and currency not in _IN_THOUSANDTHS)
        if amount := number(float("".join(groups) + ("" if is_whole else ".") + last)):
            found.append(Price(amount, currency))
    return found


def price_fields(current: list[Price], old: list[Price]) -> dict[str, object]:
    """An item's fields, from a price or a range, and the one that is struck out."""
    if not current:
        return {}
    price, currency = current[0]
    high, former = (
        next((each.amount for each in others if each.currency == currency and each.amount > price), None)
        for others in (current[1:], old)
    )
    return {"price": price, "high_price": high, "old_price": former, "currency": currency}


def stars(text: str) -> int | float | None:
    """From `4,8 de 5 estrelas`, or `5つ星のうち4.3`."""
    found = re.search(r"\b[0-5][.,]\d\b|(?<!\d)[0-5][.,]\d", text) or re.search(r"(?<!\d)[0-5](?!\d)", text)
    return number(found[0].replace(",", ".")) if found else None


def exact_count(text: str) -> int | None:
    """From `22,978 ratings`. A rounded one, such as `8,3 mil` or `22K`, gives None."""
    found = re.search(r"(\d+(?:[.,\s]\d+)*)\s?(K\b|k\b|mil\b|M\b|万|\+)?", text)
    is_exact = found and not found[2] and not re.search(r"[.,]\d{1,2}$", found[1])
    return int(re.sub(r"\D", "", found[1])) if found and is_exact else None
