"""Tiny invented event lists in both layouts, as dictionaries from path to text."""

import json

PLAIN = "GenuineIntel-6-4E-3"
HYBRID = "GenuineIntel-6-97-2"
AMD = "AuthenticAMD-25-21-0"
ARM = "0x00000000414fd0c1"


def event(name, code, umask="0x00", **fields):
    return {"EventName": name, "EventCode": code, "UMask": umask,
            "BriefDescription": f"About {name.lower()}", **fields}


def _files(files):
    return {path: text if isinstance(text, str) else json.dumps(text, indent=1)
            for path, text in files.items()}


INTEL = _files({
    "mapfile.csv":
        "Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name\n"
        "GenuineIntel-6-4E,V1,/TOY/core.json,core,,,\n"
        "GenuineIntel-6-4E,V1,/TOY/uncore.json,uncore,,,\n"
        "GenuineIntel-6-4E,V1,/TOY/metrics.json,metrics,,,\n"
        "GenuineIntel-6-55-[5-9],V1,/DUO/small.json,core,,,\n"
        "GenuineIntel-6-97,V1,/DUO/small.json,hybridcore,0x20,0x1,Atom\n"
        "GenuineIntel-6-97,V1,/DUO/big.json,hybridcore,0x40,0x1,Core\n",
    "TOY/core.json": {"Header": {}, "Events": [
        event("TEA.BREWED", "0xA1", " 0x02 ", CounterMask="10", Invert="1", Counter="0,1",
              PublicDescription="Pots, however weak"),
        event("TEA.STALE", "0xa2", Deprecated="1"),
        event("TEA.FAR", "0xB7, 0xBB", "0x01", MSRIndex="0x1a6,0x1a7", MSRValue="0x10004"),
        event("TEA.SECOND", "0xB7", "0x01,0x02", MSRIndex="0x1a7", MSRValue="0x8"),
        event("INST_RETIRED.ANY", "0x00", "0x01", Counter="Fixed counter 0"),
    ]},
    "TOY/uncore.json": {"Events": [
        event("UNC_KETTLE.BOILS", "0x35", "0x01", Unit="CBO", UMaskExt="0x00c8", ExtSel="1"),
    ]},
    "TOY/metrics.json": {"Metrics": [{
        "MetricName": "Strength", "Formula": "100 * a", "MetricGroup": "Pot;Cup",
        "UnitOfMeasure": "percent", "Events": [{"Name": "TEA.BREWED", "Alias": "a"}],
    }]},
    "DUO/small.json": {"Events": [event("TEA.POURED", "0x11")]},
    "DUO/big.json": {"Events": [event("TEA.POURED", "0x22")]},
})

LINUX = _files({
    "arch/x86/mapfile.csv":
        "Family-model,Version,Filename,EventType\n"
        "AuthenticAMD-25-1,v1,absent,core\n"
        "AuthenticAMD-25-[[:xdigit:]]+,v1,toy,core\n",
    "arch/x86/toy/hot-drinks.json": [
        event("cocoa.stirred", "0x1c3", "0x04"),
        event("cocoa.shared", "0x90", Unit="L3PMC", SliceId="0x3"),
        {"MetricName": "froth", "MetricExpr": "cocoa.stirred / 2", "MetricGroup": "Mug",
         "ScaleUnit": "100%", "MetricThreshold": "froth > 0.5"},
    ],
    "arch/x86/toy/metricgroups.json": {"Mug": "Things in mugs"},
    "arch/arm64/mapfile.csv": "# MIDR\n0x00000000410fd0c0,v1,maker/toy,core\n",
    "arch/arm64/standard.json": [event("SIP", "0x4021", PublicDescription="Any sip")],
    "arch/arm64/maker/toy/sips.json": [{"ArchStdEvent": "SIP", "PublicDescription": "Our sip"}],
})


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}
