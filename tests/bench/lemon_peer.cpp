#include "lemon_peer.h"

#include <lemon/network_simplex.h>
#include <lemon/static_graph.h>

#include <chrono>
#include <vector>

int64_t lemon_assign(const int32_t *scores, int units, int targets, int capacity,
                     double *solve_us) {
    using Graph = lemon::StaticDigraph;
    std::vector<std::pair<int, int>> arcs;
    arcs.reserve(static_cast<size_t>(units) * targets);
    for (int pair = 0; pair < units * targets; pair++)
        arcs.emplace_back(pair / targets, units + pair % targets);
    Graph graph;
    graph.build(units + targets, arcs.begin(), arcs.end());
    Graph::ArcMap<int> costs(graph);
    Graph::NodeMap<int> supplies(graph);
    for (int node = 0; node < units + targets; node++)
        supplies[Graph::node(node)] = node < units ? 1 : -capacity;
    for (int pair = 0; pair < units * targets; pair++)
        costs[Graph::arc(pair)] = 10000 - scores[pair];

    lemon::NetworkSimplex<Graph> simplex(graph);
    simplex.costMap(costs).supplyMap(supplies);
    auto start = std::chrono::steady_clock::now();
    simplex.run();
    *solve_us =
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    return int64_t{10000} * units - simplex.totalCost<int64_t>();
}
