/// The mutants that a search breeds from.
#pragma once

#include "Random.h"

#include "opsmith/IR/Attributes.h"

#include "llvm/ADT/MapVector.h"

#include <bit>
#include <functional>
#include <string>
#include <vector>

namespace opsmith::suite {

/// How far a mutant got.
struct Outcome {
  /// The position of the check that failed, or the number of checks if none did.
  size_t depth = 0;
  /// Errors besides that one, and what gave the first.
  size_t numOtherErrors = 0;
  const void *otherCause = nullptr;
  /// Equal for mutants that are alike at a glance; see `addPart`.
  uint64_t flavor = 0;
  /// How many of the definition's own words and numbers it holds. Those open `When` clauses.
  unsigned numLiterals = 0;
  /// That of the check if one failed, and otherwise of the first other error.
  std::string message;

  /// Mixes a part into the flavor, by what rules most often turn on: whether it is there, its kind,
  /// whether a list has no, one or more elements, whether a size is dynamic, and its `literals`.
  void addPart(Attribute attr, uint64_t literals) {
    uint64_t own = 0;
    if (attr) {
      size_t length = attr.is<ArrayAttr>() ? attr.getChildren().size() : attr.getInts().size();
      own = 1 + (static_cast<uint64_t>(attr.getKind()) * 8) + (std::min<size_t>(length, 2) * 2) +
            (llvm::is_contained(attr.getInts(), kDynamic) ? 1 : 0);
    }
    flavor = Random(flavor + own).next() + literals;
    numLiterals += std::popcount(literals);
  }
};

template <typename T> class Population {
public:
  struct Member {
    T value;
    /// What its error mentions.
    SmallVector<Attribute> hints;
    uint64_t flavor = 0;
    unsigned numLiterals = 0;
  };

  explicit Population(Random &random) : random(random) {}

  bool empty() const { return seeds.empty() && niches.empty(); }
  /// Seeds stay for good.
  void addSeed(T value) { seeds.push_back({value}); }

  /// Gives the mutant a place if it is of a new flavor, and otherwise now and then. The caller
  /// fills in the hints.
  Member *admit(T value, const Outcome &outcome) {
    Niche &niche = niches[{outcome.depth, outcome.numOtherErrors != 0 ? outcome.otherCause : this}];
    ++niche.numArrivals;
    std::vector<Member> &members = niche.members;
    auto like = llvm::find_if(
        members, [&](const Member &member) { return member.flavor == outcome.flavor; });
    if (like != members.end() && !random.oneIn(3))
      return nullptr;
    Member &place = like != members.end()         ? *like
                    : members.size() < kNicheSize ? members.emplace_back(Member{value})
                                                  : pickOfTwo(members, std::less<>());
    return &(place = {value, {}, outcome.flavor, outcome.numLiterals});
  }

  T pickSeed() { return random.pick(seeds).value; }

  /// A seed, a member that gets as far as `depth` or nearly so, or one with a rare outcome.
  Member pick(size_t depth) {
    if (niches.empty() || (!seeds.empty() && random.oneIn(4)))
      return random.pick(seeds);
    bool wantsRare = random.oneIn(2);
    auto getCost = [&](const Entry &entry) {
      auto [reached, otherCause] = entry.first;
      size_t cost = wantsRare ? entry.second.numArrivals : reached >= depth ? 0 : depth - reached;
      // The errors of other ops have to be mended too, and there is no end of rare ones.
      return otherCause == this ? cost : wantsRare ? SIZE_MAX : cost + 2;
    };
    Entry *best = nullptr;
    for (size_t i = random.below(1 + (niches.size() / 2)) + 1; i > 0; --i) {
      Entry &entry = *(niches.begin() + random.below(niches.size()));
      if (!best || getCost(entry) < getCost(*best))
        best = &entry;
    }
    return pickOfTwo(best->second.members, std::greater<>());
  }

private:
  static constexpr size_t kNicheSize = 48;
  /// The depth, and the cause of another error, or this population if there is none.
  using Key = std::pair<size_t, const void *>;
  struct Niche {
    std::vector<Member> members;
    size_t numArrivals = 0;
  };
  using Entry = std::pair<Key, Niche>;

  template <typename Order> Member &pickOfTwo(std::vector<Member> &members, Order isBetter) {
    Member &first = members[random.below(members.size())];
    Member &second = members[random.below(members.size())];
    return isBetter(second.numLiterals, first.numLiterals) ? second : first;
  }

  Random &random;
  std::vector<Member> seeds;
  llvm::MapVector<Key, Niche> niches;
};

} // namespace opsmith::suite
