import * as Ant from "antd";
import { useState } from "react";
import { show, useReport } from "../app.jsx";
import { PEOPLE } from "../data.js";

const ITEMS = ["Camera", "Laptop", "Projector", "Tripod"];
const LOANS = PEOPLE.filter((_, index) => index % 3 === 0).map((borrower, index) => ({
  key: borrower,
  borrower,
  item: ITEMS[index % ITEMS.length],
  status: "Out",
}));

function Loans() {
  const [loans, setLoans] = useState(LOANS);
  useReport(Object.fromEntries(loans.map((it) => [it.borrower, it.status])));
  const close = (loan) =>
    setLoans(loans.map((it) => (it.key === loan.key ? { ...it, status: "Returned" } : it)));
  const columns = [
    { title: "Borrower", dataIndex: "borrower" },
    {
      title: "Item",
      dataIndex: "item",
      filters: ITEMS.map((item) => ({ text: item, value: item })),
      onFilter: (item, loan) => loan.item === item,
    },
    { title: "Status", dataIndex: "status" },
    {
      title: "Action",
      render: (loan) => (
        <Ant.Popconfirm title="Is the item back?" okText="Yes" onConfirm={() => close(loan)}>
          <Ant.Button type="link">Check in</Ant.Button>
        </Ant.Popconfirm>
      ),
    },
  ];
  return <Ant.Table size="small" columns={columns} dataSource={loans} style={{ margin: 32 }} />;
}

show("Equipment loans", <Loans />);
