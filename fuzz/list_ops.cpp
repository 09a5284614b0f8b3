// Prints each op's name and family, for CTest and the campaign.
#include <iostream>

#include <myelin/verify/op_list.hpp>

int main() {
  const auto list = myelin::verify::OpList::built_in();
  for (const auto& op : list.ops()) std::cout << op.name << ' ' << op.family << '\n';
}
