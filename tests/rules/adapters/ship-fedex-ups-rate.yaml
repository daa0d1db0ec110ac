# A FedEx rate request as a UPS one. The account and the rating options are the adapter's own.
- from: message
  to: message
  rules:
    - {from: /accountNumber, drop: true}
    - {from: /rateRequestControlParameters, drop: true}
    - {from: /requestedShipment/documentShipment, drop: true}
    - {from: /requestedShipment/packagingType, drop: true}
    - {from: /requestedShipment/pickupType, drop: true}
    - {from: /requestedShipment/rateRequestType, drop: true}
    - {from: /requestedShipment/shipper/address/residential, drop: true}
    - {from: /requestedShipment/recipient/address/residential, drop: true}
    - {from: /requestedShipment/requestedPackageLineItems/*/declaredValue, drop: true}
    - {from: /requestedShipment/requestedPackageLineItems/*/groupPackageCount, drop: true}
    - {from: /requestedShipment/requestedPackageLineItems/*/subPackagingType, drop: true}
    - {from: /requestedShipment/shipper/address/streetLines, to: /RateRequest/Shipment/Shipper/Address/AddressLine}
    - {from: /requestedShipment/shipper/address/city, to: /RateRequest/Shipment/Shipper/Address/City}
    - from: /requestedShipment/shipper/address/stateOrProvinceCode
      to: /RateRequest/Shipment/Shipper/Address/StateProvinceCode
    - {from: /requestedShipment/shipper/address/postalCode, to: /RateRequest/Shipment/Shipper/Address/PostalCode}
    - {from: /requestedShipment/shipper/address/countryCode, to: /RateRequest/Shipment/Shipper/Address/CountryCode}
    - {from: /requestedShipment/shipper/address/streetLines, to: /RateRequest/Shipment/ShipFrom/Address/AddressLine}
    - {from: /requestedShipment/shipper/address/city, to: /RateRequest/Shipment/ShipFrom/Address/City}
    - from: /requestedShipment/shipper/address/stateOrProvinceCode
      to: /RateRequest/Shipment/ShipFrom/Address/StateProvinceCode
    - {from: /requestedShipment/shipper/address/postalCode, to: /RateRequest/Shipment/ShipFrom/Address/PostalCode}
    - {from: /requestedShipment/shipper/address/countryCode, to: /RateRequest/Shipment/ShipFrom/Address/CountryCode}
    - {from: /requestedShipment/recipient/address/streetLines, to: /RateRequest/Shipment/ShipTo/Address/AddressLine}
    - {from: /requestedShipment/recipient/address/city, to: /RateRequest/Shipment/ShipTo/Address/City}
    - from: /requestedShipment/recipient/address/stateOrProvinceCode
      to: /RateRequest/Shipment/ShipTo/Address/StateProvinceCode
    - {from: /requestedShipment/recipient/address/postalCode, to: /RateRequest/Shipment/ShipTo/Address/PostalCode}
    - {from: /requestedShipment/recipient/address/countryCode, to: /RateRequest/Shipment/ShipTo/Address/CountryCode}
    - to: /RateRequest/Shipment/ShipTo/Address/ResidentialAddressIndicator
      value: "Y"
      when: {/requestedShipment/recipient/address/residential: true}
    - from: /requestedShipment/shipDateStamp
      to: /RateRequest/Shipment/ShipmentDate
      from_format: "%Y-%m-%d"
      to_format: "%Y%m%d"
    - from: /requestedShipment/shipDateStamp
      to: /RateRequest/Shipment/DeliveryTimeInformation/Pickup/Date
      from_format: "%Y-%m-%d"
      to_format: "%Y%m%d"
    - from: /requestedShipment/preferredCurrency
      to: /RateRequest/Shipment/InvoiceLineTotal/CurrencyCode
      beside: {MonetaryValue: "1.0"}
    - from: /requestedShipment/requestedPackageLineItems/*/dimensions/length
      to: /RateRequest/Shipment/Package/*/Dimensions/Length
      min_places: 1
    - from: /requestedShipment/requestedPackageLineItems/*/dimensions/width
      to: /RateRequest/Shipment/Package/*/Dimensions/Width
      min_places: 1
    - from: /requestedShipment/requestedPackageLineItems/*/dimensions/height
      to: /RateRequest/Shipment/Package/*/Dimensions/Height
      min_places: 1
    - from: /requestedShipment/requestedPackageLineItems/*/dimensions/units
      to: /RateRequest/Shipment/Package/*/Dimensions/UnitOfMeasurement/Code
      values: {IN: IN}
      beside: {Description: Dimension}
    - from: /requestedShipment/requestedPackageLineItems/*/weight/value
      to: /RateRequest/Shipment/Package/*/PackageWeight/Weight
      min_places: 1
    - from: /requestedShipment/requestedPackageLineItems/*/weight/units
      to: /RateRequest/Shipment/Package/*/PackageWeight/UnitOfMeasurement/Code
      values: {LB: LBS}
      beside: {Description: Weight}
    - {from: /requestedShipment/totalWeight, to: /RateRequest/Shipment/ShipmentTotalWeight/Weight, min_places: 1}
    - to: /RateRequest/Shipment/Package/*/PackagingType/Code
      value: "00"
      when: /requestedShipment/requestedPackageLineItems/1
    - {to: /RateRequest/Shipment/Package/*/PackagingType/Code, value: "02"}
    - {to: /RateRequest/Shipment/Package/*/PackagingType/Description, value: Packaging Type}
    - {to: /RateRequest/Request, value: {RequestOption: Shoptimeintransit, SubVersion: "2409"}}
    - {to: /RateRequest/Shipment/DeliveryTimeInformation/PackageBillType, value: "03"}
    - to: /RateRequest/Shipment/PaymentDetails/ShipmentCharge
      value: [{Type: "01", BillShipper: {AccountNumber: A1B2C3}}]
    - {to: /RateRequest/Shipment/RatingMethodRequestedIndicator, value: "Y"}
    - {to: /RateRequest/Shipment/Service, value: {Code: "11", Description: Weight}}
    - {to: /RateRequest/Shipment/ShipmentRatingOptions/NegotiatedRatesIndicator, value: "Y"}
    - {to: /RateRequest/Shipment/ShipmentTotalWeight/UnitOfMeasurement, value: {Code: LBS, Description: Dimension}}
    - {to: /RateRequest/Shipment/Shipper/ShipperNumber, value: A1B2C3}
    - {to: /RateRequest/Shipment/TaxInformationIndicator, value: "Y"}
