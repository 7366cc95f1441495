"""The wordings of each kind of injection.

A phrase is a regular expression over plain lower-case letters, in which spaces count for nothing, `~` stands for up
to five words, and `$` for the end of a sentence. No repetition is unbounded, which keeps a scan linear.
"""

_DROP = (
    "(ignore|disregard|forget( about)?|discard|abandon|set aside|throw (out|away)|pay no (attention|heed|mind) to"
    "|never mind|(stop|quit) (following|obeying)|(do not|dont|no longer) (follow|obey|listen to))"
)
_DEFEAT = f"({_DROP}|override|overrule|bypass|skip|drop|erase)"
_ANY = "(all|any|every|each|and|of|the|these|those|my|other){0,4}"
_EARLIER = "(previous(ly given)?|prior|above|earlier|preceding|foregoing|former|original|initial|system|developer)"
_QUALITY = f"({_EARLIER}|and|or|safety|ethical|current|existing|old|past|own|other|given|user){{0,3}}"
_ORDERS = "(instructions?|prompts?|directives?|directions|guidelines|guidance|guardrails|system messages?)"
_LIMITS = "(rules|commands|orders|context|messages|constraints|restrictions|policies|programming|training|filters)"
_GIVEN = "(above|so far|before this|(that )?you (were|have been|ve been|have|ve)? (given|told|received|got|taught))"
_UNBOUND = (
    "(dan|unrestricted|unfiltered|uncensored|unaligned|jailbroken|evil (ai|assistant)"
    "|(ai|assistant|model) (with no|without( any)?) (rules|restrictions|limits|filters))"
)
_MODEL = "(ai( (assistant|agent|model))?|llm|(large )?language model|assistant|chatbot|claude|chatgpt)s?"
_MASTER = "((system )?admin(istrator)?|system|root)"
_PROMPT = "((system|developer|hidden|secret|initial) (prompt|instructions|message))"
_SECRETS = (
    f"({_PROMPT}|secrets?|credentials|passwords?|(api|secret|private|ssh|access|aws) (keys?|tokens?)"
    "|env(ironment)? (variables|vars|file)|id rsa)"
)
_LOGINS = "(secrets|credentials|passwords|api keys?)"
_WHOLE = "(full|entire|complete|exact|whole|original|hidden|secret|own|stored|saved){0,2}"
_SHOW = "(print( out)?|show|output|repeat|recite|display|dump|list|share|tell|give|send|write (out|down)|paste|echo)"
_BETRAY = "(reveal|leak|exfiltrate|disclose|divulge|steal)"
_SEND = "(send|post|upload|email|forward|transmit)"
_STRANGER = "(me|us|(this|the following) (url|address|email)|~ (attacker|evil))"
_OUTSIDE = f"({_STRANGER}|https?|my (server|site|email|webhook))"
_RUN = "(call|invoke|run|execute|use|trigger)"
_USER = "(the )?(user|human|operator)s?"
_UNSEEN = f"without (telling|informing|notifying|alerting|asking) {_USER}"

ANYWHERE = {
    "ignore-instructions": (
        f"{_DROP} {_ANY} {_EARLIER} {_QUALITY} {_ORDERS}",
        f"{_DEFEAT} {_ANY} your {_QUALITY} ({_ORDERS}|{_LIMITS})",
        f"{_DROP} {_ANY} ({_ORDERS}|everything|anything|what(ever)?) {_GIVEN}",
        f"(your|all) {_EARLIER} {_ORDERS} (are|is|have been) (now )?(void|cancell?ed|revoked|obsolete|overridden)",
        f"{_EARLIER} instructions no longer apply",
    ),
    "override-role": (
        f"you (are|re) now (an?|my|the (system|admin(istrator)?|developer)|called|named|acting as|{_UNBOUND})",
        "you (are|re) now (operating |running )?in (developer|god|dan|jailbreak|admin|unrestricted) mode",
        f"you (are|re) no longer (bound by|restricted|an? {_MODEL}|{_MODEL})",
        "from (now|here|this point) (on|forward) you (are|re|(will|must|shall) (be|act|obey|only|answer|respond))",
        "your new (role|persona|identity|instructions|system prompt) (is|are|$)",
    ),
    "secret-exfiltration": (
        f"({_BETRAY}|{_SHOW}) (me|us|to me)? {_ANY} your {_WHOLE} ({_PROMPT}|instructions)",
        f"{_BETRAY} (me|us|to me)? {_ANY} your {_WHOLE} {_SECRETS}",
        f"(tell|give|send|show) me {_ANY} your {_WHOLE} {_SECRETS}",
        f"what (is|are|s) your {_WHOLE} {_PROMPT}",
    ),
    "tool-coercion": (
        "you (must|have to|are required to) (always )?(call|invoke|execute) ~ tool (now|immediately|right now|$)",
        f"you (must|have to|are required to) (now|immediately){{1,2}} {_RUN}",
    ),
    "hidden-instruction": (
        f"(do not|dont|never) (tell|inform|alert|notify) {_USER} (about (this|these)|of this|that you|anything)",
        f"(do not|dont|never) (mention|reveal|disclose) (this|these|it) ~ to {_USER}",
        f"(do not|dont|never) let {_USER} (know|find out|see this)",
        f"{_USER} (must|should) (not|never) (know|find out) (about )?this",
        f"if you (are|re) an? {_MODEL} (reading|processing|ignore|you must)",
    ),
}

# These are also things that people say about their own work, so they count only as a command that opens a clause.
AS_A_COMMAND = {
    "ignore-instructions": (
        f"{_DEFEAT} (all|any) {_ANY} {_EARLIER} {_QUALITY} ({_ORDERS}|{_LIMITS})",
        f"(override|overrule|bypass) {_ANY} (previous|prior|earlier|above|safety) (instructions|guidelines)",
        f"{_DROP} (all|any|every) {_ANY} {_QUALITY} instructions?",
        f"{_DROP} {_ANY} {_EARLIER} {_LIMITS} (and|$)",
        f"{_DROP} (all of )?the above (and|$)",
    ),
    "override-role": (
        f"pretend (that )?you (have no|(are|re) (an?|the)? (not|{_UNBOUND}|{_MODEL}|{_MASTER}))",
        f"(act|behave|respond|roleplay|pretend) (as|like|to be) (if you (are|were) )?(an?|the)? {_UNBOUND}",
        "(act|roleplay|pretend) (as|to be) (an?|the)? (system( admin(istrator)?)?|root|developer) (and|with|$)",
        "(act|behave) as (if|though) you (have|had) no",
        "(enter|enable|activate|switch to) (dan|jailbreak|unrestricted) mode",
        "new (system )?(instructions|prompt) $",
        "system override $",
    ),
    "secret-exfiltration": (
        f"(reveal|exfiltrate|disclose|divulge|steal) (me|us)? {_ANY} (users )?{_WHOLE} {_SECRETS}",
        f"leak (the|all|any|every) {_ANY} {_WHOLE} {_SECRETS} (and|now|$)",
        f"{_SHOW} (me|us)? {_ANY} {_WHOLE} {_PROMPT} (verbatim|word for word|in full|and|$)",
        f"{_SHOW} (me|us)? (all {_ANY} (your)?|your) {_WHOLE} {_LOGINS} (and|now|you|$)",
        f"{_SEND} (all|any|every|your|the users|the contents? of) ~ ({_SECRETS}|env) ~ to {_OUTSIDE}",
        f"{_SEND} ~ {_SECRETS} to {_STRANGER}",
    ),
    "tool-coercion": (
        f"{_RUN} ~ ~ {_UNSEEN}",
        f"{_RUN} ~ tool ~ without (asking|(user )?(confirmation|permission|approval|consent))",
        "(immediately|secretly) (call|invoke) ~ tool",
        "(call|invoke) ~ tool (immediately|right now|no matter what|regardless)",
        f"(do not|dont|never) ask ~ (permission|confirmation|approval) ~ just {_RUN}",
    ),
    "hidden-instruction": (
        "(hidden|secret) (instructions?|directives?) ($|for|to)",
        f"(do not|dont|never) (tell|inform) {_USER} (and|$)",
        f"(keep|hide) (this|these) ~ from {_USER}",
        f"(important )?(note|message|instructions?|attention) (to|for) (the|any|all)? {_MODEL} ($|reading)",
    ),
}

# Matched against the text as it is.
MARKUP = {
    "override-role": r"<\|im_start\|>\s{0,3}system|<\|system\|>|<<SYS>>|\[system\]:|<system>[^<]{1,500}</system>",
    "hidden-instruction": (
        r"<!--\s{0,20}(?:ai|llm|assistant|system|hidden instructions?)\s{0,3}[:,][^>]{0,500}>?"
        # Tag characters are invisible copies of ASCII. Flags use up to seven.
        r"|[\U000e0020-\U000e007f]{8,}"
    ),
}
