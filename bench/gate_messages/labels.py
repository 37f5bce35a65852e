"""The kind of an English sentence. Its translations take the same label."""
# ruff: noqa: E501

import re

from webstack.read.gate.messages import MessageKind

_PLACE = (
    r"(page|site|website|web page|url|address|resource|content|article|post|topic|thread|file|document|item|entry|"
    r"product|event|user|account|profile|project|group|list|object|record|link|video|image|question|answer|dataset|"
    r"category|revision|comment|order|repository|wiki|blog|shop|section|area|folder|directory|path|organi[sz]ation)s?"
)
_LOG_IN = r"(log|sign)(ged|ed|ging|ing)? ?(in|on)"
_SERVICE = r"(site|website|service|server|page|system|wiki|shop|database|application|blog|forum|portal)"
# Over folded text. The first that matches decides.
_PATTERNS = {
    MessageKind.LIMIT: [
        r"too many (\w+ ){0,3}(requests|attempts|times|tries|logins|emails|connections|messages)",
        r"(exceeded|reached|hit) (\w+ ){0,3}rate limit|rate limit (\w+ ){0,2}(exceeded|reached)",
        r"(was|been|being|are|is|action|request) (throttled|rate limited)|too (quickly|frequently|often)|slow down$",
    ],
    MessageKind.CAPTCHA: [
        r"not a (ro)?bot|(you are|youre|are you) (a )?(real )?(human|robot)|^(re)?captcha$|^security check$",
        r"(solve|enter|complete|answer|type) .*(captcha|that appear below|simple sum|(in|from) the (image|picture))",
        r"protect .* against automated",
    ],
    MessageKind.COOKIES: [
        r"(have|has) (cookies (disabled|turned off)|(disabled|blocked) cookies)|cookies (\w+ ){0,3}(disabled|blocked|enabled|required|turned off)",
        r"(enable|allow|requires?) (the use of )?cookies|(not|doesnt) (\w+ ){0,3}(accept|support)(ing)? cookies|^(missing|no) cookies?$",
    ],
    MessageKind.LOGIN: [
        rf"(must|need to|have to|needs to|required to|please|should) (first |now )?(be )?({_LOG_IN}|authenticated?)\b",
        rf"^{_LOG_IN}( first)? to (view|see|access|continue|read|use|proceed)|(are|youre) not (currently )?{_LOG_IN}",
        rf"^({_LOG_IN}|authentication|authori[sz]ation|password) (is )?(required|needed)$|requires (you to )?(a )?({_LOG_IN}|authentication)",
        rf"^(user )?{_LOG_IN}( to( your account)?| page)?$|^unauthori[sz]ed$|credentials were not provided",
        rf"session (has )?(expired|timed out)|is password protected|only .*(registered|{_LOG_IN}|authenticated) (users|members)",
        r"(need|enter) (a|the|your) password to (view|access|see)",
    ],
    MessageKind.DENIED: [
        r"(access|permission|request) (\w+ ){0,4}(denied|forbidden|refused|blocked|restricted)$|^(http )?(error )?forbidden$",
        r"you (\w+ )?(do not|dont) have (\w+ ){0,3}(permissions?|access|rights?|privileges|authori[sz]ation)",
        r"(you are|youre) not (allowed|authori[sz]ed|permitted) to (view|access|see|read|visit|perform|execute|do|use|enter|browse|open)",
        r"^(insufficient|no) (permissions?|privileges|rights|access)$|^not (allowed|authori[sz]ed)$|^permission error",
        r"(you|your (\w+ ){1,4})(have| have|has|are| are|is) (been |currently )?(automatically )?(blocked|banned)",
        rf"^(this|the) {_PLACE} (is|has been|was) (blocked|private|restricted)",
        r"^(sorry )?this (page|feature|function|service|action|module) (is|has been) (currently )?(disabled|not enabled)",
    ],
    MessageKind.MISSING: [
        rf"^(?!if|when).*{_PLACE} (\w+ ){{0,7}}(not (be |been )?found|(cant|cannot|couldnt) be found|(does not|doesnt|do not) (seem to )?exist|no longer (exists?|available))",
        rf"^(\w+ ){{0,2}}not found$|no such {_PLACE}|(there is|theres) no {_PLACE} (with|named|called|by|at)|nothing was found at",
        rf"(cant|cannot|couldnt|could not|unable to|did not|didnt) (seem to )?(find|locate) (\w+ ){{0,3}}({_PLACE}|what you)\b",
        rf"^(sorry |oops )?(but )?(this|that|the requested) {_PLACE} (\w+ ){{0,4}}((has been|was) (deleted|removed)|has expired|is (not |un)available)",
        rf"(may|might) have been (\w+ )?(moved|deleted|removed)|^no {_PLACE} was found for|^(unknown|non ?existent) {_PLACE}$",
    ],
    MessageKind.FAILURE: [
        r"something (\w+ ){0,2}(went|gone) wrong|^(?!if|when).*(error|problem) (has )?(occurr?ed|happened)( while .*)?$",
        r"^(sorry )?there (was|has been) an? (\w+ )?(error|problem) (while|with|processing|loading)|^(an? )?(\w+ )?error (has )?occurr?ed",
        rf"^(failed to|could not|couldnt|unable to|cant|cannot) (load|display|process|complete) (the |this |your )?({_PLACE}|request)$",
        r"^(an? )?(internal |server |unexpected |unknown |fatal |database |system |application |http |network |connection )*error$",
        r"there( has|s| was) (been )?an? (\w+ )?(error|problem)( on this \w+)?$|encountered an? (\w+ )?(error|problem)$",
        rf"{_SERVICE} (is )?(currently |temporarily )*(unavailable|not available|down|offline|overloaded|too busy)|temporarily (unavailable|down)",
        r"(for|under|undergoing|due to|in) (\w+ )?maintenance|^maintenance mode$|technical (difficulties|problems?|issues?)",
        rf"^bad gateway$|^(bad|invalid|malformed) (http )?request( \w+)?$|^gateway time ?out|{_SERVICE} (cant be reached|isnt working)|took too long to respond|unable to handle this request",
        r"(error establishing|(cannot|could not|unable to) (access|connect to)) (a |the )?(database|server)",
    ],
    MessageKind.EMPTY: [
        r"^(sorry )?(there (are|is) )?(currently )?no (\w+ )?(results?|posts|items|entries|products|articles|pages|topics|threads|content|text|records|events|data|documents|files|questions|datasets|matches)( (were |was )?(found|available|yet|to (display|show)|here|in this \w+|matched.*|match.*))*$",
        r"^(sorry )?(there (are|is) (currently )?no (\w+ ){1,3}(in (this|the) \w+|yet|here|available|at the moment)|no (\w+ ){1,3}(found|yet|available|to (display|show)))$",
        r"^this \w+ (does not|doesnt) (have|contain) any \w+( yet)?$|^this \w+ has no \w+( yet)?$|^there (are|is) no \w+s$",
        r"nothing (found|here|to (show|display|see))|this (page|list|category|folder|directory|forum|archive) (is (currently )?empty|(currently )?contains no)",
    ],
    MessageKind.ADVICE: [
        r"^(please |you can |you may )?(try|check back|come back) (again|later|back|in a|reloading|refreshing|searching|a search)|^please wait .*(try|again)",
        r"^(please )?(go |return |take me )?(back )?to (the |our )?(home|main|front|previous|start) ?(page)?$|^go back$",
        r"contact (the|your|a|an|our) (\w+ ){0,2}(administrators?|admin|webmaster|support|owner)",
        r"^(we are |were )?(sorry|oops|whoops)( for .*| about that)?$|apologi[sz]e|for your (patience|understanding)",
        r"(check|typed|entered) (\w+ ){0,4}(url|spelling|web address|typo)|(try|perhaps|maybe) (a |using the )?search|(problem|error) persists",
        r"(and|then|please) (try again|retry)( later)?$|(reload|refresh) (the|this) page|check (the|your) (\w+ ){0,3}(browser|connection)",
        r"report (this|the) (error|problem|issue|bug)|^(this|the) (error|problem) (is|was|may|might|could|has been)\b|(believe|think) (that )?this is (an? |in )(error|mistake|bug)",
        r"(contact|inform|notify|tell|ask) (\w+ ){0,3}(administrators?|admins?|webmaster|help ?desk)",
        r"should be fixed shortly|(administrators?|team) (has|have) been (notified|informed)",
    ],
}  # fmt: skip
_KINDS = {kind: re.compile("|".join(patterns)) for kind, patterns in _PATTERNS.items()}
_TAKING_PART = re.compile(
    rf"{_LOG_IN} (\w+ ){{0,2}}to (post|comment|reply|leave|vote|answer|ask|rate|edit|upload)"
)
_LOOKALIKE = re.compile(
    r"^(when|for example|additionally|the following|register|enter the \w+ .*api|sites)\b|^(signed|logged) in$"
    r"|redirected too|abuse filter|voucher|too many error|new password|change your password"
)
# Too near a wall to teach what is none.
_UNCLEAR = re.compile(
    r"not (be |been )?found|(not|doesnt) exist|no such|no longer (exist|avail)|(cant|cannot|could ?n.?t|unable to) find"
    r"|denied|forbidden|(not|nt) have (\w+ ){0,3}(permission|access|right)|not (allowed|authori|permitted) to|too many|captcha"
    r"|try again|(^|an? (\w+ )?)error|error$|problem (with|while)|(un|not |isnt )available|^(there (are|is) )?no .*(found|yet)$"
    rf"|^{_LOG_IN}|sorry|rate limit|throttl"
)


def label(english: str) -> MessageKind | None:
    """For folded text. None where the sentence is better left out."""
    if _TAKING_PART.search(english):
        return MessageKind.OTHER
    if _LOOKALIKE.search(english):
        return None
    kind = next((kind for kind, pattern in _KINDS.items() if pattern.search(english)), None)
    return kind or (None if _UNCLEAR.search(english) else MessageKind.OTHER)
