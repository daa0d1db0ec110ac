# A KuCoin spot order as an OKX one.
- from: message
  to: message
  rules:
    - {from: /clientOid, to: /clOrdId}
    - {from: /symbol, to: /instId}
    - {from: /side, to: /side}
    - {from: /size, to: /sz}
    - {from: /price, to: /px}
    - {to: /tdMode, value: cash}
    - {to: /tgtCcy, value: base_ccy}
    # OKX has one field for the type, the time in force and the post-only flag.
    - {from: /type, to: /ordType, unless: [/timeInForce, {/postOnly: true}]}
    - {from: /type, drop: true, when: {/type: limit}}
    - {from: /timeInForce, to: /ordType, values: {IOC: ioc, FOK: fok}}
    - {from: /postOnly, to: /ordType, values: {true: post_only}, when: {/postOnly: true}}
    - {from: /postOnly, drop: true, when: {/postOnly: false}}
