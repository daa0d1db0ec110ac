"""The exact, compiled check of each message.

1. `gate` checks the envelope. `compiler` builds the concept's plan from the mappings that `lookup` finds.
2. The plan's `steps` walk the content. Each validates a value for the sender (`constraints`), converts it (`convert`,
   `scaling`, `enumerations`), and validates it for the receiver. A step is compiled when a message first uses it, and
   numbers stay exact until they are written out. What no step compiles is the `residue`, which a validator checks.
3. The walk also collects the inputs of `rules`, which are then evaluated and written. A final check holds the result to
   the receiver's required fields and counts, and reports at the sender's paths.

`compat` analyses the same steps, and `routes` joins two vendors through a shared ontology.
"""

from .compat import Compatibility
from .enumerations import Spellings, loosely
from .gate import Gate
from .unit_explanation import UnitExplanation, explain_units

__all__ = ["Compatibility", "Gate", "Spellings", "UnitExplanation", "explain_units", "loosely"]
