"""An agency's advertising console, driven by typed commands: results are records, text and bare values."""

from collections import namedtuple
from datetime import date
from typing import Literal

from react_engine import tool

TODAY = date(2026, 4, 10)

Campaign = namedtuple("Campaign", "name advertiser channel state daily_budget frequency_cap ends")
CAMPAIGNS = {
    "CMP-810": Campaign("Spring Sneakers", 21, "social", "running", 120, 3, "2026-05-17"),
    "CMP-811": Campaign("Trail Boots", 21, "search", "paused", 85, 4, "2026-06-14"),
    "CMP-812": Campaign("Oat Latte Launch", 22, "video", "running", 240, 2, "2026-04-26"),
    "CMP-813": Campaign("Loyalty Stamps", 22, "display", "running", 45, 6, "2026-07-19"),
    "CMP-814": Campaign("Cold Brew Teaser", 22, "social", "paused", 65, 5, "2026-05-24"),
    "CMP-815": Campaign("Mattress Madness", 23, "display", "running", 310, 7, "2026-04-20"),
    "CMP-816": Campaign("Pillow Talk", 23, "audio", "running", 55, 4, "2026-05-29"),
    "CMP-817": Campaign("Learn Guitar", 24, "video", "running", 150, 3, "2026-06-21"),
    "CMP-818": Campaign("Free Eye Test", 25, "search", "running", 95, 8, "2026-08-16"),
    "CMP-819": Campaign("Summer Shades", 25, "social", "paused", 175, 2, "2026-07-25"),
    "CMP-820": Campaign("Yoga Mornings", 26, "social", "running", 35, 5, "2026-05-13"),
    "CMP-821": Campaign("Student Pass", 26, "display", "paused", 70, 6, "2026-09-27"),
    "CMP-822": Campaign("Taco Tuesday", 27, "social", "running", 60, 9, "2026-06-23"),
    "CMP-823": Campaign("Late Night Bites", 27, "audio", "running", 110, 4, "2026-05-22"),
    "CMP-824": Campaign("Quiet Headphones", 28, "video", "running", 420, 2, "2026-04-28"),
    "CMP-825": Campaign("Vinyl Revival", 28, "search", "paused", 130, 5, "2026-06-18"),
    "CMP-826": Campaign("Speaker Trade In", 28, "display", "running", 205, 3, "2026-07-12"),
    "CMP-827": Campaign("Wedding Rings", 29, "search", "running", 265, 6, "2026-08-30"),
    "CMP-828": Campaign("Charm Bracelets", 29, "social", "running", 90, 7, "2026-05-11"),
    "CMP-829": Campaign("Piano For Kids", 24, "audio", "paused", 40, 4, "2026-06-27"),
}

# Views, clicks and dollars spent, yesterday and in the last week.
RESULTS = {
    "CMP-810": {"yesterday": (14210, 386, 117), "week": (98450, 2644, 809)},
    "CMP-811": {"yesterday": (0, 0, 0), "week": (12730, 517, 248)},
    "CMP-812": {"yesterday": (30870, 452, 236), "week": (207300, 3119, 1652)},
    "CMP-813": {"yesterday": (21540, 97, 44), "week": (149800, 703, 306)},
    "CMP-814": {"yesterday": (0, 0, 0), "week": (8920, 231, 127)},
    "CMP-815": {"yesterday": (88160, 529, 304), "week": (612400, 3870, 2138)},
    "CMP-816": {"yesterday": (6340, 41, 53), "week": (43910, 298, 374)},
    "CMP-817": {"yesterday": (19780, 274, 148), "week": (135600, 1906, 1027)},
    "CMP-818": {"yesterday": (3150, 163, 92), "week": (22480, 1142, 651)},
    "CMP-819": {"yesterday": (0, 0, 0), "week": (40370, 958, 512)},
    "CMP-820": {"yesterday": (4860, 128, 34), "week": (33290, 871, 239)},
    "CMP-821": {"yesterday": (0, 0, 0), "week": (27640, 144, 136)},
    "CMP-822": {"yesterday": (9470, 312, 58), "week": (65120, 2207, 411)},
    "CMP-823": {"yesterday": (11930, 76, 107), "week": (82750, 549, 756)},
    "CMP-824": {"yesterday": (52390, 734, 413), "week": (361900, 5083, 2894)},
    "CMP-825": {"yesterday": (0, 0, 0), "week": (7580, 362, 253)},
    "CMP-826": {"yesterday": (61020, 347, 199), "week": (425700, 2418, 1403)},
    "CMP-827": {"yesterday": (5710, 219, 261), "week": (39860, 1535, 1819)},
    "CMP-828": {"yesterday": (12650, 293, 88), "week": (87340, 2061, 617)},
    "CMP-829": {"yesterday": (0, 0, 0), "week": (5230, 37, 79)},
}

Ad = namedtuple("Ad", "campaign headline click_rate")
ADS = {
    "AD-3101": Ad("CMP-810", "Step into spring", 2.9),
    "AD-3102": Ad("CMP-810", "Lighter than ever", 1.7),
    "AD-3103": Ad("CMP-810", "New colours are in", 3.4),
    "AD-3104": Ad("CMP-811", "Made for mud", 4.1),
    "AD-3105": Ad("CMP-812", "Oats, but smoother", 1.9),
    "AD-3106": Ad("CMP-812", "Your new morning", 0.8),
    "AD-3107": Ad("CMP-813", "Tenth cup is on us", 0.5),
    "AD-3108": Ad("CMP-814", "Something cold is coming", 2.6),
    "AD-3109": Ad("CMP-815", "Half price, full night", 0.7),
    "AD-3110": Ad("CMP-815", "Sleep on it", 0.4),
    "AD-3111": Ad("CMP-816", "Rest your head", 0.6),
    "AD-3112": Ad("CMP-817", "Three chords by Sunday", 1.4),
    "AD-3113": Ad("CMP-818", "See what you are missing", 5.1),
    "AD-3114": Ad("CMP-819", "Bring on the sun", 2.4),
    "AD-3115": Ad("CMP-820", "Stretch before work", 2.7),
    "AD-3116": Ad("CMP-821", "Train for less", 0.5),
    "AD-3117": Ad("CMP-822", "Two for one tonight", 3.8),
    "AD-3118": Ad("CMP-822", "Extra salsa, always", 2.8),
    "AD-3119": Ad("CMP-823", "Open until three", 0.7),
    "AD-3120": Ad("CMP-824", "Hear only the music", 1.6),
    "AD-3121": Ad("CMP-824", "Silence to go", 1.2),
    "AD-3122": Ad("CMP-825", "Drop the needle", 4.8),
    "AD-3123": Ad("CMP-826", "Old speaker, new sound", 0.6),
    "AD-3124": Ad("CMP-827", "Made to last a lifetime", 3.9),
    "AD-3125": Ad("CMP-828", "Wear your story", 2.3),
    "AD-3126": Ad("CMP-829", "Small hands, big tunes", 0.9),
}

Advertiser = namedtuple("Advertiser", "name manager billing_email credit")
ADVERTISERS = {
    21: Advertiser("Stridewell", "Tamsin Reed", "pay@stridewell.example", 4350),
    22: Advertiser("Bean Scene", "Jamal Whitlock", "accounts@beanscene.example", 2780),
    23: Advertiser("Dozeland", "Elif Kaya", "finance@dozeland.example", 6120),
    24: Advertiser("Fretwork Academy", "Bruno Sala", "office@fretwork.example", 1940),
    25: Advertiser("Clearsight", "Naomi Ashby", "bills@clearsight.example", 3565),
    26: Advertiser("Flexhaus", "Tamsin Reed", "admin@flexhaus.example", 890),
    27: Advertiser("Casa Lupe", "Jamal Whitlock", "lupe@casalupe.example", 1475),
    28: Advertiser("Sonora Audio", "Elif Kaya", "ap@sonora.example", 9830),
    29: Advertiser("Gildersleeve", "Bruno Sala", "ledger@gildersleeve.example", 5210),
}


def _campaign(campaign_id: str) -> Campaign:
    if campaign_id.upper() not in CAMPAIGNS:
        raise LookupError(f"No campaign with id {campaign_id!r}. find_campaigns gives the id for a name.")
    return CAMPAIGNS[campaign_id.upper()]


@tool(side_effects=False)
def find_campaigns(query: str) -> list[dict]:
    """Find campaigns by words from their name or their advertiser's name."""
    found = [
        {"id": key, "name": campaign.name, "advertiser": ADVERTISERS[campaign.advertiser].name}
        for key, campaign in CAMPAIGNS.items()
    ]
    words = query.lower().split()
    return [each for each in found if all(word in " ".join(each.values()).lower() for word in words)]


@tool(side_effects=False)
def campaign_settings(campaign_id: str) -> dict:
    """A campaign's name, advertiser id, channel, state, daily budget, frequency cap and end date."""
    campaign = _campaign(campaign_id)
    return {
        "name": campaign.name,
        "advertiser_id": campaign.advertiser,
        "channel": campaign.channel,
        "state": campaign.state,
        "daily_budget_usd": campaign.daily_budget,
        "frequency_cap": campaign.frequency_cap,
        "ends": campaign.ends,
    }


@tool(side_effects=False)
def campaign_report(campaign_id: str, period: Literal["yesterday", "week"] = "week") -> str:
    """Views, clicks and spend of a campaign, for yesterday or the last week."""
    _campaign(campaign_id)
    views, clicks, spent = RESULTS[campaign_id.upper()][period]
    return f"{campaign_id.upper()} ({period}): {views} views, {clicks} clicks, ${spent} spent"


@tool(side_effects=False)
def list_ads(campaign_id: str) -> list[str]:
    """The ads in a campaign, each with its id, headline and click rate."""
    _campaign(campaign_id)
    return [
        f"{key} | {ad.headline} | click rate {ad.click_rate}%"
        for key, ad in ADS.items()
        if ad.campaign == campaign_id.upper()
    ]


@tool(side_effects=False)
def advertiser_profile(advertiser_id: int) -> str:
    """An advertiser's name, account manager, billing email and remaining credit."""
    if advertiser_id not in ADVERTISERS:
        raise LookupError(f"No advertiser {advertiser_id}. campaign_settings gives a campaign's advertiser_id.")
    found = ADVERTISERS[advertiser_id]
    return f"{found.name}\nmanager: {found.manager}\nbilling: {found.billing_email}\ncredit: ${found.credit}"


@tool(side_effects=False)
def campaigns_ending_by(day: date) -> list[str]:
    """The ids of the campaigns that end on or before a day."""
    return [key for key, campaign in CAMPAIGNS.items() if campaign.ends <= str(day)]


def set_daily_budget(campaign_id: str, dollars: int) -> dict:
    """Set the most that a campaign may spend in a day."""
    campaign = _campaign(campaign_id)
    if not 5 <= dollars <= 5000:
        raise ValueError("The daily budget must be between 5 and 5000 dollars.")
    return {"id": campaign_id.upper(), "daily_budget_usd": {"before": campaign.daily_budget, "after": dollars}}


def set_campaign_state(campaign_id: str, state: Literal["running", "paused"]) -> str:
    """Pause a campaign, or let it run again."""
    return f"{_campaign(campaign_id).name} is now {state}."


def set_frequency_cap(campaign_id: str, views: int) -> str:
    """Set how many times a day one person may see a campaign."""
    _campaign(campaign_id)
    if not 1 <= views <= 20:
        raise ValueError("The cap must be between 1 and 20 views.")
    return "OK"


def set_end_date(campaign_id: str, day: date) -> str:
    """Change the last day of a campaign."""
    campaign = _campaign(campaign_id)
    if day < TODAY:
        raise ValueError(f"{day} is in the past. Today is {TODAY}.")
    return f"{campaign.name} now ends on {day} (was {campaign.ends})."


def edit_headline(ad_id: str, headline: str) -> dict:
    """Replace an ad's headline."""
    if ad_id.upper() not in ADS:
        raise LookupError(f"No ad with id {ad_id!r}. list_ads gives a campaign's ad ids.")
    if not 1 <= len(headline) <= 40:
        raise ValueError("A headline has 1 to 40 characters.")
    return {"ad_id": ad_id.upper(), "headline": headline, "saved": True}


TOOLS = [
    find_campaigns,
    campaign_settings,
    campaign_report,
    list_ads,
    advertiser_profile,
    campaigns_ending_by,
    set_daily_budget,
    set_campaign_state,
    set_frequency_cap,
    set_end_date,
    edit_headline,
]
INSTRUCTIONS = "You run online advertising campaigns for an agency's staff. Today is Friday, 2026-04-10."
CHANGING = ["set_daily_budget", "set_campaign_state", "set_frequency_cap", "set_end_date", "edit_headline"]
