"""Every limit on size, nesting and rate. docs/limits.md lists them for users."""

FILE_BYTES = 512 * 2**20
"""An ontology, alignment or rules file."""

FILE_DEPTH = 128
"""Nesting in a file: XML elements, JSON and YAML collections."""

CACHED_FILE_BYTES = 2**17
"""The size from which a command keeps a parsed ontology in the cache. A smaller one is as quickly parsed again."""

CACHE_BYTES = 256 * 2**20
"""All the parsed ontologies in the cache. The one that was used longest ago is deleted first."""

MESSAGE_BYTES = 2**20
"""One message on the wire."""

MESSAGE_DEPTH = 64
"""Objects and lists inside one another in a message."""

UNREADABLE_MESSAGES = 10_000
"""The messages in a row that can't be read, after which the rest of a file is given up."""

NUMBER_DIGITS = 1000
"""The digits of a number, and the size of its exponent."""

UNIT_LENGTH = 200
"""The characters of a unit."""

UNIT_BRACKETS = 16
"""The pairs of brackets in a unit."""

PATTERN_SECONDS = 0.25
"""The time that one value may take to match a schema's pattern."""

CHECK_SECONDS = 10
"""The processor time for checking one message, or all those of one request."""

DELIVERED_BYTES = 8 * 2**20
DELIVERED_GROWTH = 4
"""A translation is rejected if it is larger than the first, and over so many times what was sent."""

CHANGES = 10_000
"""The changes that one verdict lists when it is written out."""

MATRIX_VENDORS = 50
"""The ontologies in one matrix of who can ask whom."""

MATRIX_TRIALS = 500
"""The gates that are compiled in search of the decision that would unblock the most."""

ASSERTION_STEPS = 500_000
"""The references that the validator may follow for one value."""

PROBLEMS = 1000
"""The problems that one verdict lists."""

ALIASED_VALUES = 1_000_000
"""The values that the aliases of one YAML file repeat."""

PROTOCOL_MOVES = 200
"""The moves of a protocol that a user defines."""

REASON_LENGTH = 2000
"""The characters of the reason for a change, in the history."""

HISTORY_PAGE = 100
"""The entries of the history that are read unless more are asked for."""

NAME_LENGTH = 256
"""The characters of an ontology's or agent's name, a conversation's id or an idempotency key, in the service."""

BATCH_MESSAGES = 1000
"""The messages of one batch, and of one page of an inbox."""

BATCH_BYTES = 16 * 2**20
"""The body of one batch, and about the most that one page holds."""

RECEIVERS = 1000
"""The receivers of one message."""

COPIES_BYTES = 64 * 2**20
COPY_FLOOR_BYTES = 2 * 2**10
"""All that one request delivers and answers, counted for each receiver, and the least that each copy counts for."""

STREAM_PAGE_BYTES = 256 * 2**10
"""About the most that an event stream reads from its inbox at once."""

UNSENT_BYTES = 128 * 2**20
"""The answers and events that a replica holds for one caller, until it has read them."""

READER_SECONDS = 60
"""How long a caller may read nothing of a large answer or a stream, before it is cut off."""

THREADS_EACH = 2
"""The threads that one sender's checks, or one reader's pages, take at once."""

INBOX_MESSAGES = 100_000
"""The unacknowledged messages of one agent, unless `serve --inbox-limit` says otherwise."""

REQUESTS_PER_SECOND = 20_000
"""For each caller of each replica, unless `serve --rate-limit` says otherwise. Each message of a batch counts."""

WAIT_SECONDS = 60
"""One long poll."""

LEASE_SECONDS = 30
LEASE_ATTEMPTS = 5
"""How long a process holds a message without renewing, and how often one is tried, unless it asks otherwise."""

TASK_ATTEMPTS = 3
"""The winners that may fail at one task, unless its manager says otherwise."""

MOST_ATTEMPTS = 100
"""The most that either may be."""

STORE_WAIT_SECONDS = 5
"""How long a write waits for the store's lock, or a connection, before the answer is 503."""

METRIC_LABELS = 200
"""The agents, and the pairs of ontologies, that one metric names. The rest are counted together."""

JOBS = 16
"""The alignments that one replica has running or waiting."""

SCHEMA_DEPTH = 48
"""Lists and unions inside one another in one field of a schema. Deeper ones are left to the validator."""

SCHEMA_OPTIONS = 1024
"""The combinations of `anyOf` and `oneOf` for one value. More are left to the validator."""

SCHEMA_STEPS = 100_000
SCHEMA_STEPS_EACH = 50
"""How often reading a schema may visit its subschemas: the first in all, and the second more for each one."""

PROTOC_SECONDS = 60
"""The time that protoc may take to compile a file with its imports."""

RULE_INDEX = 10_000
"""The position of a list item that a rule names."""

COMPAT_WAYS = 5000
"""The ways through one concept's values that `compat` follows for its rules. Past them, it passes `sometimes`."""

RULE_PLACES = 30
"""The decimal places that a rule names."""

FORMULA_LENGTH = 200
"""The characters of a rule's formula."""

RDF_XML_DEPTH = 4096
"""Nesting of elements in RDF/XML, where Protégé writes an enumeration two levels deeper for each value."""

ENTITIES = 1000
"""The entities that one XML file declares."""

ENTITY_LENGTH = 10_000
"""The characters to which one XML entity expands."""

XML_GROWTH = 10
"""How many times larger an XML file may become when its entities are expanded."""

TRIPLE_TERMS = 1000
"""The triple terms of RDF 1.2 in one Turtle file."""

CONTEXTS = 1000
"""The places in one JSON-LD file at which a named file stands for a remote context."""

DEFINITION_DEPTH = 48
"""Class expressions, datatypes and shapes that are defined by one another. A deeper one is a load warning."""

DEFINITION_STEPS = 1_000_000
DEFINITION_STEPS_PER_TRIPLE = 5
"""The work of expanding an RDF file's definitions and inherited fields: so much, and so much more for each triple."""

DISJOINT_PAIRS = 4_000_000
"""The pairs that one file's groups of disjoint classes make. Larger groups are left out, with a load warning."""

RETENTION_DAYS = 7
"""Acknowledged messages, rejections and idempotency keys are kept so long, unless `--retention` says otherwise."""

DRAFT_PLACES = 2000
"""The nested fields of one concept that a draft of rules looks into."""

DRAFT_RIVALS = 50
"""The places of one of the receiver's fields among which a draft chooses."""

DRAFT_FIELDS = 500
"""The fields of one call or reply, outermost first, that `init` and `review` match."""

ARCHIVE_BYTES = 128 * 2**20
"""The files of a pair folder that comes as a ZIP archive, unpacked."""

INIT_OPERATIONS = 20
"""The most operations that `init` takes when none is chosen."""

DURATION_SECONDS = 366 * 24 * 3600
"""How long a task's bidding stays open, and a mark's time to live."""

REQUEST_LENGTH = 10_000
"""The characters of a request in plain English."""

TOOL_PAGES = 1000
"""The pages of one MCP server's list of tools."""

TOOL_SECONDS = 600
"""How long the MCP proxy waits for an answer, unless `mcp --timeout` says otherwise."""

SERVER_START_SECONDS = 120
"""How long an MCP server may take to start and greet us, where the time-out is shorter."""

MCP_BYTES = 64 * 2**20
"""One message to or from the MCP proxy over HTTP."""

MCP_PROCESSES = 100
MCP_CLIENTS = 10_000
"""The MCP proxy's clients over HTTP at one time: where each has a process of the server, and before a URL."""

MCP_IDLE_SECONDS = 30 * 60
"""How long an MCP session over HTTP lasts with no request and no open stream."""

MCP_CROWDED_IDLE_SECONDS = 60
"""How long such a session lasts while another client needs its place."""

MCP_REPLAY_BYTES = 2**20
"""The latest events of an MCP session, which are kept so that its client can resume a stream."""

MCP_BACKLOG = 1000
"""The latest notifications that wait for an MCP client that has no stream open."""

MCP_INPUT_ROUNDS = 20
"""How often an MCP server of the new revision may ask an old client for input during one request."""

PROXY_BODY_SECONDS = 60
"""How long a caller of a proxy may take to send a request's body."""

HTTP_BYTES = 32 * 2**20
"""One call to the HTTP proxy, one reply, and one item of a stream."""

HTTP_SECONDS = 600
"""How long the HTTP proxy waits for a whole reply, or for more of a stream, unless `http --timeout` says otherwise."""

HTTP_CONNECTIONS = 1000
"""The connections that the HTTP proxy serves at once."""

URL_LENGTH = 65_536
"""The path and query of a call that the HTTP proxy makes."""

FORM_FIELDS = 10_000
"""The values of one query or form."""

STREAM_WINDOW = 100
"""The messages that the broker bridge has in hand at once, until the broker confirms what it published for them."""

BROKER_SECONDS = 30
"""How long the broker bridge waits for a connection or a confirmation, before it connects again."""

TOPIC_BYTES = 2048
TOPIC_LEVELS = 128
"""A topic on which the broker bridge publishes. Brokers cut off a client that goes much further."""

CUT_BODY_BYTES = 4096
"""What a rejection keeps of a body that does not fit in it whole."""

A2A_BYTES = 16 * 2**20
"""One request to the A2A proxy, with the files that it holds."""

A2A_OWN_TASKS = 1000
"""The tasks that the A2A proxy itself ended, and that can still be fetched. The oldest is forgotten first."""

A2A_ANSWER_BYTES = 64 * 2**20
"""One answer of the agent behind the A2A proxy, or one event of its stream."""

A2A_SILENCE_SECONDS = 300
"""How long the A2A proxy waits for the agent's next byte, unless `a2a --timeout` says otherwise."""
