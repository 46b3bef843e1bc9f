/// Regions and their blocks.
#include "ParserImpl.h"

#include "opsmith/Asm/Limits.h"

#include "llvm/ADT/Twine.h"

using namespace opsmith;

bool Parser::addArgument(Block *block, const Argument &argument) {
  Value value = block->addArgument(argument.type, locate(argument.name.begin()));
  applyLocation(argument.location, nullptr, value);
  return scopes.defineValues(argument.name, value);
}

bool Parser::parseBlockLabel(Block *&block) {
  block = scopes.defineBlock(takeText());
  auto parseArgument = [&] {
    if (!at(TokenKind::ValueName))
      return expected("SSA operand");
    Argument argument{takeText()};
    return expect(':') && parseType(argument.type) && parseTrailingLocation(argument.location) &&
           addArgument(block, argument);
  };
  return block && (!at('(') || parseList('(', ')', parseArgument)) &&
         (consume(':') || expected("':' after block name"));
}

bool Parser::parseRegion(Region &region, ArrayRef<Argument> arguments) {
  const char *position = token.begin();
  if (!consume('{'))
    return expected("'{' to begin a region");
  // A file's outermost module counts the same whether or not it is written.
  if (scopes.getDepth() + (isInWrittenModule ? 0 : 1) > limits::kRegionDepth)
    return errorAt(position) << "regions may nest at most " << limits::kRegionDepth << " deep";
  if (arguments.empty() && consume('}'))
    return true;

  scopes.enterRegion();
  Block *block = nullptr;
  if (!at(TokenKind::BlockName))
    block = region.append(Block::create(context));
  else if (!arguments.empty())
    return errorAt(token.begin()) << "invalid block name in region with named arguments";
  for (const Argument &argument : arguments)
    if (!addArgument(block, argument))
      return false;

  while (!consume('}')) {
    if (at(TokenKind::BlockName)) {
      if (!parseBlockLabel(block))
        return false;
      region.append(block);
    } else if (at(TokenKind::End)) {
      return (errorAt(previousEnd) << "expected '}' before the end of the file")
                 .note(locate(position))
             << "the region starts here";
    } else if (!parseOperation(block)) {
      return false;
    }
  }
  return scopes.leaveRegion();
}

void Parser::completeRegion(Region &region, const OpInfo &info, unsigned index, Location location) {
  const OpInfo *terminator = info.implicitTerminator;
  if (region.empty() && (terminator || info.getRegion(index).minBlocks != 0))
    region.append(Block::create(context));
  if (!terminator || !region.hasOneBlock())
    return;
  Block *block = region.front();
  if (!block->empty() && block->back()->hasTrait(trait::Terminator))
    return;

  SmallVector<uint32_t, 4> groupSizes(terminator->groups.size(), 0);
  auto numRegions = static_cast<unsigned>(terminator->regions.size());
  Operation *op = Operation::create(
      context,
      {.info = terminator,
       .location = location,
       .groupSizes = ArrayRef(groupSizes)
                         .take_front(terminator->numOperandGroups + terminator->numResultGroups),
       .numRegions = numRegions});
  for (unsigned i = 0; i < numRegions; ++i)
    if (terminator->regions[i].minBlocks != 0)
      op->getRegion(i).append(Block::create(context));
  block->insert(op);
}
