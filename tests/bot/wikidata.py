"""A stand-in for Wikidata and Wikipedia on loopback, whose SPARQL runs on a real engine."""

from contextlib import asynccontextmanager

import pyoxigraph
from aiohttp import web
from aiohttp.test_utils import TestServer

# In the shape of Wikidata's RDF. Only the ids of classes and properties are the real ones.
GRAPH = """
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix p: <http://www.wikidata.org/prop/> .
@prefix ps: <http://www.wikidata.org/prop/statement/> .
@prefix psn: <http://www.wikidata.org/prop/statement/value-normalized/> .
@prefix pq: <http://www.wikidata.org/prop/qualifier/> .
@prefix wikibase: <http://wikiba.se/ontology#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix schema: <http://schema.org/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .

wd:Q1 wdt:P31 wd:Q11424; rdfs:label "Dune: Part Two"@en, "Dune : Deuxième partie"@fr;
  skos:altLabel "Dune Two"@en; wikibase:sitelinks 60; wdt:P345 "tt15239678";
  wdt:P6127 "dune-part-two"; wdt:P136 wd:Q90; wdt:P57 wd:Q80; wdt:P161 wd:Q81, wd:Q82;
  wdt:P577 "2025-01-03T00:00:00Z"^^xsd:dateTime, "2024-02-28T00:00:00Z"^^xsd:dateTime;
  p:P2047 [ a wikibase:BestRank; psn:P2047 [ wikibase:quantityAmount 9960.0 ] ],
    [ psn:P2047 [ wikibase:quantityAmount 600.0 ] ];
  wdt:P179 wd:Q70, wd:Q71;
  p:P179 [ ps:P179 wd:Q70; pq:P1545 "2" ], [ ps:P179 wd:Q71; pq:P1545 "1" ].
<https://en.wikipedia.org/wiki/Dune:_Part_Two> schema:about wd:Q1;
  schema:isPartOf <https://en.wikipedia.org/>; schema:name "Dune: Part Two"@en.
wd:Q70 wdt:P31 wd:Q24856; rdfs:label "Dune"@en.
wd:Q71 wdt:P31 wd:Q24856; rdfs:label "list of Legendary films"@en.
wd:Q80 rdfs:label "Denis Villeneuve"@mul; wikibase:sitelinks 60.
wd:Q81 rdfs:label "Timothée Chalamet"@en, "Timothée Chalamet"@mul; wikibase:sitelinks 70.
wd:Q82 rdfs:label "Zendaya"@en; wikibase:sitelinks 90.
wd:Q90 rdfs:label "science fiction action film"@en, "Science-Fiction-Film"@de.

wd:Q2 wdt:P31 wd:Q11424; rdfs:label "Spider-Man: Homecoming"@en; wikibase:sitelinks 7;
  wdt:P345 "tt2250912"; wdt:P577 "2017-07-07T00:00:00Z"^^xsd:dateTime.
wd:Q3 wdt:P31 wd:Q20650540; rdfs:label "Your Name"@en; wikibase:sitelinks 50;
  wdt:P345 "tt5311514"; wdt:P4086 "32281"; wdt:P577 "2016-08-26T00:00:00Z"^^xsd:dateTime.
wd:Q4 wdt:P31 wd:Q63952888; rdfs:label "Frieren"@mul; wikibase:sitelinks 20; wdt:P1113 28.0;
  wdt:P4086 "52991"; wdt:P580 "2023-09-29T00:00:00Z"^^xsd:dateTime.
wd:Q5 wdt:P31 wd:Q11424; rdfs:label "The Quiet Allotment"@en; wikibase:sitelinks 1;
  wdt:P345 "nm0000001"; wdt:P577 "2025-05-01T00:00:00Z"^^xsd:dateTime.
wd:Q6 wdt:P31 wd:Q571; rdfs:label "The Quiet Allotment"@en; wikibase:sitelinks 30.
wd:Q7 wdt:P31 wd:Q11424; rdfs:label "Not Out Yet"@en; wikibase:sitelinks 30;
  wdt:P577 "2026-12-18T00:00:00Z"^^xsd:dateTime.
wd:Q8 wdt:P31 wd:Q11424; rdfs:label "Blue Hours"@en; wikibase:sitelinks 2; wdt:P136 wd:Q91;
  wdt:P6127 "blue-hours".
wd:Q91 rdfs:label "pornographic film"@en.
"""


class Service:
    """Set `failure` to a function that makes the response to send in place of an answer."""

    def __init__(self):
        self.store = pyoxigraph.Store()
        self.store.load(GRAPH, pyoxigraph.RdfFormat.TURTLE)
        self.queries, self.agents = [], set()
        self.failure = None
        self.has_pictures = True

    async def sparql(self, request):
        self.queries.append((await request.post())["query"])
        self.agents.add(request.headers["User-Agent"])
        if self.failure:
            return self.failure()
        answer = self.store.query(self.queries[-1])
        return web.Response(body=answer.serialize(format=pyoxigraph.QueryResultsFormat.JSON))

    async def pictures(self, request):
        if not self.has_pictures:
            return web.Response(status=503)
        picture = {"source": "https://pictures.example/poster.jpg"}
        names = (await request.post())["titles"].split("|")
        pages = [{"title": name, "thumbnail": picture} for name in names]
        return web.json_response({"query": {"pages": pages}})


@asynccontextmanager
async def serving():
    """Give the service, and the settings that point at it."""
    service, app = Service(), web.Application()
    app.add_routes([web.post("/sparql", service.sparql), web.post("/api", service.pictures)])
    async with TestServer(app) as server:
        service.settings = {
            "wikidata": True,
            "wikidata_url": str(server.make_url("/sparql")),
            "wikipedia_url": str(server.make_url("/api")),
        }
        yield service
