"""Every limit on size, nesting and rate.

docs/generate.py lists the sections up to "Defaults" in docs/limits.md, with the first sentence of each docstring.
"""

# Messages

CACHED_FILE_BYTES = 2**17
"""The size from which a command keeps a parsed ontology in the cache. A smaller one is as quickly parsed again."""

CACHE_BYTES = 256 * 2**20
"""All the parsed ontologies in the cache. The one that was used longest ago is deleted first."""

MESSAGE_BYTES = 2**20
"""One message."""

MESSAGE_DEPTH = 64
"""Nesting of objects and lists."""

NUMBER_DIGITS = 1000
"""A number's digits or exponent."""

UNIT_LENGTH = 200
"""Characters in a unit."""

PATTERN_SECONDS = 0.25
"""Matching one value against a pattern. One that could run long is matched in a separate process."""

CHECK_SECONDS = 10
"""CPU time to check a message or batch."""

DELIVERED_BYTES = 8 * 2**20
"""A translation that has more than quadrupled. `DELIVERED_GROWTH` is that factor."""

PROBLEMS = 1000
"""Problems listed in a verdict."""

CHANGES = 10_000
"""Changes listed in a serialised verdict. A count of the rest follows them."""

UNREADABLE_MESSAGES = 10_000
"""Consecutive unreadable messages in a file. The rest of the file is then not read."""

REQUEST_LENGTH = 10_000
"""Characters in a plain-English request."""

# Files

FILE_BYTES = 512 * 2**20
"""An ontology, alignment or rules file. The Turtle parser also limits one token to 16 MiB."""

ARCHIVE_BYTES = 128 * 2**20
"""A pair folder's ZIP archive, unpacked."""

FILE_DEPTH = 128
"""Nesting of JSON, YAML and OWL/XML."""

RDF_XML_DEPTH = 4096
"""Nesting of RDF/XML. Protégé writes an enumeration two levels deeper for each value."""

ENTITIES = 1000
"""Entities in an XML file."""

ALIASED_VALUES = 1_000_000
"""Values repeated by YAML aliases."""

DEFINITION_DEPTH = 48
"""Nesting of class expressions and shapes, beyond which loading warns."""

PROTOC_SECONDS = 60
"""Compiling a `.proto` file."""

RULE_INDEX = 10_000
"""A list index in a rule."""

FORMULA_LENGTH = 200
"""Characters in a formula."""

PROTOCOL_MOVES = 200
"""Moves in a custom protocol."""

DRAFT_FIELDS = 500
"""Fields of a call that `init` and `review` match. They are taken outermost first."""

# The service

NAME_LENGTH = 256
"""Characters in a name, id or idempotency key."""

BATCH_MESSAGES = 1000
"""Messages in a batch or page."""

BATCH_BYTES = 16 * 2**20
"""A batch or page."""

RECEIVERS = 1000
"""Receivers of one message."""

COPIES_BYTES = 64 * 2**20
"""All copies that one request delivers. A copy counts as its translation plus its changes or problems."""

UNSENT_BYTES = 128 * 2**20
"""Responses that one caller has not yet read. Its stalled connections are closed to make room."""

READER_SECONDS = 60
"""A caller's pause in reading a response or stream."""

INBOX_MESSAGES = 100_000
"""Messages in an inbox (`--inbox-limit`)."""

REQUESTS_PER_SECOND = 20_000
"""Requests per second, per caller and replica (`--rate-limit`). Each message of a batch counts."""

WAIT_SECONDS = 60
"""A long poll."""

STORE_WAIT_SECONDS = 5
"""Waiting for the store. The response is then 503."""

JOBS = 16
"""Alignment jobs per replica."""

MATRIX_VENDORS = 50
"""Ontologies in a compatibility matrix."""

METRIC_LABELS = 200
"""Agents or pairs labelled in a metric. The rest are counted together."""

DURATION_SECONDS = 366 * 24 * 3600
"""A bidding period, time to live, maximum age or token lifetime."""

# Bridges

PROXY_BODY_SECONDS = 60
"""Any proxy: receiving a request body."""

HTTP_BYTES = 32 * 2**20
"""HTTP: a call, reply or stream item."""

HTTP_SECONDS = 600
"""HTTP: waiting for a reply (`--timeout`). In a stream, this applies to each item."""

HTTP_CONNECTIONS = 1000
"""HTTP: concurrent connections."""

MCP_BYTES = 64 * 2**20
"""MCP: a message over HTTP."""

TOOL_SECONDS = 600
"""MCP: waiting for an answer (`--timeout`)."""

MCP_PROCESSES = 100
"""MCP: concurrent clients of a command. Each has its own server process."""

MCP_CLIENTS = 10_000
"""MCP: concurrent clients of a URL."""

MCP_IDLE_SECONDS = 30 * 60
"""MCP: an idle session. It has no request and no open stream."""

A2A_BYTES = 16 * 2**20
"""A2A: a request."""

A2A_ANSWER_BYTES = 64 * 2**20
"""A2A: an answer or event."""

A2A_SILENCE_SECONDS = 300
"""A2A: silence from the agent (`--timeout`)."""

STREAM_WINDOW = 100
"""Brokers: messages in flight. They count until the broker confirms what was published for them."""

BROKER_SECONDS = 30
"""Brokers: waiting for a connection or confirmation. The bridge then reconnects."""

# Defaults

RETENTION_DAYS = 7
"""How long acknowledged messages, rejections and idempotency keys are kept (`--retention`)."""

LEASE_SECONDS = 30
"""How long a process holds a message without renewing its lease."""

LEASE_ATTEMPTS = 5
"""How often a leased message is tried."""

TASK_ATTEMPTS = 3
"""The winners that may fail at one task."""

HISTORY_PAGE = 100
"""The entries in a page of the history."""

# Finer bounds

DELIVERED_GROWTH = 4
"""A translation over `DELIVERED_BYTES` may be this many times as large as what was sent."""

UNIT_BRACKETS = 16
"""Pairs of brackets in a unit."""

ASSERTION_STEPS = 500_000
"""References that the JSON Schema validator follows for one value."""

ENTITY_LENGTH = 10_000
"""Characters to which one XML entity expands."""

XML_GROWTH = 10
"""How many times larger an XML file may become when its entities are expanded."""

TRIPLE_TERMS = 1000
"""Triple terms of RDF 1.2 in one Turtle file."""

CONTEXTS = 1000
"""Uses of an imported file as a context in one JSON-LD file."""

DEFINITION_STEPS = 1_000_000
"""Steps to expand an RDF file's definitions and inherited fields."""

DEFINITION_STEPS_PER_TRIPLE = 5
"""Further such steps for each triple."""

DISJOINT_PAIRS = 4_000_000
"""Pairs of disjoint classes in one file. Larger groups are left out, with a load warning."""

SCHEMA_DEPTH = 48
"""Nesting of lists and unions in one field of a schema. Deeper ones are left to the validator."""

SCHEMA_OPTIONS = 1024
"""Combinations of `anyOf` and `oneOf` for one value. More are left to the validator."""

SCHEMA_STEPS = 100_000
"""Visits to subschemas while a schema is read."""

SCHEMA_STEPS_EACH = 50
"""Further such visits for each subschema."""

RULE_PLACES = 30
"""Decimal places in a rule."""

COMPAT_WAYS = 5000
"""Paths through one concept's rules that `compat` follows. Beyond that, it reports `sometimes`."""

MATRIX_TRIALS = 500
"""Gates that are compiled in search of the decision that would unblock the most."""

DRAFT_PLACES = 2000
"""Nested fields of one concept that a draft of rules examines."""

DRAFT_RIVALS = 50
"""Locations of one receiver's field that a draft chooses among."""

INIT_OPERATIONS = 20
"""Operations that `init` includes when none is chosen. For a larger API it includes none."""

REASON_LENGTH = 2000
"""Characters in the reason for a change, in the history."""

MOST_ATTEMPTS = 100
"""Attempts at one leased message, or winners of one task."""

COPY_FLOOR_BYTES = 2 * 2**10
"""The least that a copy counts for in `COPIES_BYTES`."""

STREAM_PAGE_BYTES = 256 * 2**10
"""About the most that an event stream reads from its inbox at once."""

THREADS_EACH = 2
"""Threads for one sender's checks, or one reader's pages. Further work is queued."""

URL_LENGTH = 65_536
"""Characters in the path and query of a call that the HTTP proxy makes."""

FORM_FIELDS = 10_000
"""Values in one query or form."""

TOOL_PAGES = 1000
"""Pages of one MCP server's list of tools."""

SERVER_START_SECONDS = 120
"""How long an MCP server may take to start, if `--timeout` is shorter."""

MCP_CROWDED_IDLE_SECONDS = 60
"""How long an idle MCP session lasts while another client needs its place."""

MCP_REPLAY_BYTES = 2**20
"""The latest events of an MCP session, which are kept so that its client can resume a stream."""

MCP_BACKLOG = 1000
"""The latest notifications that are queued for an MCP client with no open stream."""

MCP_INPUT_ROUNDS = 20
"""How often an MCP server of the new revision may ask an old client for input during one request."""

A2A_OWN_TASKS = 1000
"""Tasks that the A2A proxy itself ended, and that can still be fetched. The oldest is forgotten first."""

TOPIC_BYTES = 2048
"""A topic on which the broker bridge publishes. Brokers disconnect a client that goes much further."""

TOPIC_LEVELS = 128
"""Levels in such a topic."""

CUT_BODY_BYTES = 4096
"""What a rejection keeps of an oversized body."""
