"""Dates and times in any common spelling, as UTC epoch seconds."""

import re
import warnings
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import polars as pl
from dateutil import parser

from graphfnd.errors import InputError
from graphfnd.ingest.request import Options
from graphfnd.ingest.tables.table import Table, optional
from graphfnd.records import FLOAT, INT, TEXT

_NUMERIC_DATE = (
    r"(?i)^(?<a>\d{4}|\d{1,2})[-/.年] ?(?<b>\d{1,2})[-/.月] ?(?<c>\d{4}|\d{1,2})日?"
    r"(?:(?:T|,? +)(?<hour>\d{1,2})[:.](?<minute>\d\d)(?:[:.](?<second>\d\d)(?:[.,]\d+)?)?"
    r"\s*(?<half>[AP]M)?\s*(?<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?$"
)
_DAY_AND_MONTH = r"^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?\d{2,4}"
_SPREADSHEET_EPOCH = 25_569  # the serial number of 1970-01-01
_SPREADSHEET_DAYS = (_SPREADSHEET_EPOCH, 73_050)  # up to 2099
_POSTING_DAYS = (36_526, 54_789)  # 2000 to 2049; other numbers of that size are likelier offsets
OFFSET_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3_600, "days": 86_400}
_TWITTERS = "%a %b %d %H:%M:%S %z %Y"
_ISO = [f"%Y-%m-%d{mark}%H:%M{rest}" for mark in "T " for rest in (":%SZ", ":%S", ":%S%.f%#z", ":%S%.f", "")]
_FORMATS = (*_ISO, "%Y-%m-%d", _TWITTERS)
_ABBREVIATION = r"\s*\(?\b([A-Z]{3,4})\)?$"
_ABBREVIATIONS = {
    name: offset
    for offset, names in {
        "-1000": "HST",
        "-0900": "AKST",
        "-0800": "PST AKDT",
        "-0700": "MST PDT",
        "-0600": "MDT",
        "-0500": "EST CDT COT",
        "-0400": "EDT",
        "-0300": "BRT ART",
        "-0200": "BRST",
        "+0000": "WET",
        "+0100": "CET WEST WAT",
        "+0200": "CEST EET SAST CAT",
        "+0300": "EEST MSK EAT",
        "+0500": "PKT",
        "+0700": "WIB ICT",
        "+0800": "HKT SGT AWST PHT",
        "+0900": "JST KST",
        "+0930": "ACST",
        "+1000": "AEST",
        "+1030": "ACDT",
        "+1100": "AEDT",
        "+1200": "NZST",
        "+1300": "NZDT",
    }.items()
    for name in names.split()
}
_FIRST_SECOND = 10**8  # in 1973
_LAST_SECOND = 253_402_300_799


def zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"{name!r} is not a time zone. Use a name such as UTC or Europe/Berlin.") from None


@dataclass(frozen=True)
class Clock:
    """How one column writes its times. What a single value leaves open is settled by the whole column."""

    timezone: str = "UTC"
    day_first: bool = False
    serial_days: bool = False
    offset_seconds: int | None = None  # of one unit, where the values count from a story's time

    @classmethod
    def of(cls, table: Table, column: str, options: Options) -> "Clock":
        if column == "at" and options.offsets:
            return cls(offset_seconds=OFFSET_SECONDS[options.offsets])
        number = pl.col(column).str.replace(",", ".", literal=True).cast(FLOAT, strict=False).fill_nan(None)
        days = _POSTING_DAYS if column == "at" else _SPREADSHEET_DAYS
        numbers = table.count(number.is_not_null(), column)
        serial_days = bool(numbers) and not table.first(~number.is_between(*days), column)
        is_small = (number < _FIRST_SECOND) & ~pl.col(column).str.contains(r"^(19|20)\d\d[01]\d[0-3]\d$")
        if (
            column == "at"
            and numbers
            and not serial_days
            and 2 * table.count(is_small, column) > table.count(optional(column).is_not_null(), column)
        ):
            place, value = table.first(is_small, column) or ("", "")
            raise InputError(
                f"{place}: the time {value} would fall in the 1970s, as would most here. If they count from each "
                "story's published_at, add --offsets seconds (or minutes, hours or days); otherwise --column at= "
                "leaves them out."
            )
        day_first = _day_comes_first(table, column) if options.day_first is None else options.day_first
        return cls(options.timezone, day_first, serial_days)

    def read(self, values: pl.Series) -> pl.Series:
        """Null where a value is not a time. A column is nearly always of one form, so what polars can read comes
        first, and the others see only what is left."""
        if self.offset_seconds:
            return (
                (values.str.replace(",", ".").cast(FLOAT, strict=False) * self.offset_seconds)
                .round()
                .cast(INT, strict=False)
            )
        times = pl.Series(values.name, [None], INT).new_from_index(0, len(values))
        for attempt in (self._of_one_format, self._numbers, self._numeric_dates, self._worded_dates):
            unread = (times.is_null() & values.is_not_null()).arg_true()
            if len(unread):
                times.scatter(unread, attempt(values.gather(unread)))
        return times

    def _of_one_format(self, values: pl.Series) -> pl.Series:
        for form in _FORMATS if re.match(r"\d{4}-|[A-Z]", values[0]) else []:
            if values.head(1).str.to_datetime(form, strict=False).count():
                times = pl.first().str.to_datetime(form, strict=False, time_unit="ms", cache=False)
                seconds = times.dt.epoch("s") if "z" in form.lower() else self._local(times)
                return values.to_frame().select(pl.when(times.dt.year() > 999).then(seconds)).to_series()
        return values.clear(len(values)).cast(INT)

    def _with_offsets(self, values: pl.Series) -> pl.Series:
        """In place of zones' abbreviations. One that names several zones counts only if it is the given zone's."""
        own = (datetime(2024, month, 1, tzinfo=zone(self.timezone)) for month in (1, 7))
        offsets = _ABBREVIATIONS | {f"{time:%Z}": f"{time:%z}" for time in own}
        offset = values.str.extract(_ABBREVIATION).replace_strict(offsets, default=None, return_dtype=TEXT)
        return (values.str.replace(_ABBREVIATION, "") + " " + offset).fill_null(values)

    def _numbers(self, values: pl.Series) -> pl.Series:
        text = pl.col("text")
        number = text.str.replace(",", ".", literal=True).cast(FLOAT, strict=False)
        if self.serial_days:
            seconds = self._local(
                pl.from_epoch(((number - _SPREADSHEET_EPOCH) * 86_400).round().cast(INT, strict=False))
            )
        else:
            # Milli-, micro- and nanoseconds are told apart by size.
            scale = pl.when(number > 1e17).then(1e9).when(number > 1e14).then(1e6).when(number > 1e11).then(1e3)
            seconds = (number / scale.otherwise(1)).floor().cast(INT, strict=False)
        compact = text.str.contains(r"^(19|20)\d\d([01]\d[0-3]\d(\d{6})?)?$")
        usable = ~compact & seconds.is_between(0 if self.serial_days else _FIRST_SECOND, _LAST_SECOND)
        return values.to_frame("text").select(pl.when(usable).then(seconds)).to_series()

    def _numeric_dates(self, values: pl.Series) -> pl.Series:
        parts = self._with_offsets(values).str.extract_groups(_NUMERIC_DATE).struct.unnest()
        a, b, c, hour = (pl.col(name).cast(INT) for name in ("a", "b", "c", "hour"))
        year_first = pl.col("a").str.len_bytes() == 4
        year = pl.when(year_first).then(a).when(c < 70).then(c + 2000).when(c < 100).then(c + 1900).otherwise(c)
        month = pl.when(year_first).then(b).otherwise(b if self.day_first else a)
        day = pl.when(year_first).then(c).otherwise(a if self.day_first else b)
        afternoon = (pl.col("half").str.to_uppercase() == "PM").cast(INT)
        hour = pl.coalesce(hour % 12 + 12 * afternoon, hour, 0)
        clock = (pl.col(name).fill_null("0") for name in ("minute", "second"))
        wall = pl.concat_str(year, month, day, hour, *clock, separator=" ")
        wall = wall.str.to_datetime("%Y %m %d %H %M %S", strict=False, time_unit="ms")
        digits = pl.col("zone").str.replace(r"(?i)^[a-z]+$", "+00").str.replace(":", "").str.pad_end(5, "0").cast(INT)
        offset = digits.sign() * (digits.abs() // 100 * 3600 + digits.abs() % 100 * 60)
        return parts.select(pl.coalesce(wall.dt.epoch("s") - offset, self._local(wall))).to_series()

    def _worded_dates(self, values: pl.Series) -> pl.Series:
        values = self._with_offsets(values)
        twitter = values.str.to_datetime(_TWITTERS, strict=False).dt.epoch("s")
        others = {text: self._parse(text) for text in values.filter(twitter.is_null()).unique()}
        return twitter.fill_null(values.cast(TEXT).replace_strict(others, default=None, return_dtype=INT))

    def _parse(self, text: str) -> int | None:
        if len(text) > 80 or (text[:1].isdigit() and pl.Series([text]).str.contains(_NUMERIC_DATE).item()):
            return None
        try:
            # An abbreviation such as CST or IST names several zones; the parser only warns of that.
            with warnings.catch_warnings(action="error"):
                day_first = self.day_first and not text[:4].isdigit()
                found = parser.parse(text, default=datetime(1, 1, 1), dayfirst=day_first)
            return (
                int(found.replace(tzinfo=found.tzinfo or zone(self.timezone)).timestamp())
                if 1 < found.year < 2200
                else None
            )
        except (ValueError, OverflowError, Warning):
            return None

    def _local(self, wall: pl.Expr) -> pl.Expr:
        return wall.dt.replace_time_zone(self.timezone, ambiguous="earliest", non_existent="null").dt.epoch("s")


def _day_comes_first(table: Table, column: str) -> bool:
    if not table.first(pl.col(column).str.contains(_DAY_AND_MONTH), column):
        return False
    a, b = (pl.col(column).str.extract(_DAY_AND_MONTH, group).cast(INT) for group in (1, 2))
    if not (example := table.first(a != b, column)):
        return False
    day_first, month_first = table.first(a > 12, column), table.first(b > 12, column)
    if bool(day_first) == bool(month_first):
        raise InputError(
            f"{example[0]}: the date {example[1]} can be read two ways, and the column does not settle which. "
            "Add --day-first or --month-first."
        )
    return bool(day_first)
