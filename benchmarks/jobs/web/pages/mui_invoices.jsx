import * as Mui from "@mui/material";
import { useState } from "react";
import { show, useReport } from "../app.jsx";
import { PEOPLE } from "../data.js";
import { Choice, Frame } from "../mui.jsx";

const INVOICES = Array.from({ length: 40 }, (_, index) => ({
  id: `INV-${1001 + index}`,
  customer: PEOPLE[(index * 7) % PEOPLE.length],
  amount: 100 + ((index * 137) % 900),
  status: index % 6 === 2 ? "Overdue" : "Open",
}));

function Rows({ invoices, selected, onToggle }) {
  return invoices.map(({ id, customer, amount, status }) => (
    <Mui.TableRow key={id} hover selected={selected.includes(id)}>
      <Mui.TableCell padding="checkbox">
        <Mui.Checkbox
          checked={selected.includes(id)}
          onChange={() => onToggle(id)}
          slotProps={{ input: { "aria-labelledby": id } }}
        />
      </Mui.TableCell>
      <Mui.TableCell id={id}>{id}</Mui.TableCell>
      <Mui.TableCell>{customer}</Mui.TableCell>
      <Mui.TableCell>{status}</Mui.TableCell>
      <Mui.TableCell>{amount.toFixed(2)}</Mui.TableCell>
    </Mui.TableRow>
  ));
}

function Invoices() {
  const [invoices, setInvoices] = useState(INVOICES);
  const [filter, setFilter] = useState("All");
  const [byAmount, setByAmount] = useState(false);
  const [paging, setPaging] = useState({ page: 0, size: 10 });
  const [selected, setSelected] = useState([]);
  const [asking, setAsking] = useState(false);
  useReport({ ...Object.fromEntries(invoices.map((it) => [it.id, it.status])), selected });

  const shown = invoices.filter((it) => filter === "All" || it.status === filter);
  if (byAmount) shown.sort((one, other) => other.amount - one.amount);
  const toggle = (id) =>
    setSelected(selected.includes(id) ? selected.filter((it) => it !== id) : [...selected, id]);
  const markPaid = () => {
    setInvoices(invoices.map((it) => (selected.includes(it.id) ? { ...it, status: "Paid" } : it)));
    setSelected([]);
    setAsking(false);
  };
  return (
    <Frame heading="Invoices">
      <Choice
        label="Show"
        options={["All", "Open", "Overdue", "Paid"]}
        value={filter}
        onChange={(status) => {
          setFilter(status);
          setPaging({ ...paging, page: 0 });
        }}
      />
      <Mui.Button disabled={!selected.length} onClick={() => setAsking(true)}>
        Mark as paid
      </Mui.Button>
      <Mui.Table size="small">
        <Mui.TableHead>
          <Mui.TableRow>
            {["", "Number", "Customer", "Status"].map((it) => (
              <Mui.TableCell key={it}>{it}</Mui.TableCell>
            ))}
            <Mui.TableCell sortDirection={byAmount && "desc"}>
              <Mui.TableSortLabel
                active={byAmount}
                direction="desc"
                onClick={() => setByAmount(!byAmount)}
              >
                Amount
              </Mui.TableSortLabel>
            </Mui.TableCell>
          </Mui.TableRow>
        </Mui.TableHead>
        <Mui.TableBody>
          <Rows
            invoices={shown.slice(paging.page * paging.size, (paging.page + 1) * paging.size)}
            selected={selected}
            onToggle={toggle}
          />
        </Mui.TableBody>
      </Mui.Table>
      <Mui.TablePagination
        component="div"
        count={shown.length}
        page={paging.page}
        rowsPerPage={paging.size}
        onPageChange={(_, page) => setPaging({ ...paging, page })}
        onRowsPerPageChange={(event) => setPaging({ page: 0, size: Number(event.target.value) })}
      />
      <Mui.Dialog open={asking} onClose={() => setAsking(false)}>
        <Mui.DialogTitle>Record {selected.length} payments?</Mui.DialogTitle>
        <Mui.DialogActions>
          <Mui.Button onClick={() => setAsking(false)}>Cancel</Mui.Button>
          <Mui.Button onClick={markPaid}>Confirm</Mui.Button>
        </Mui.DialogActions>
      </Mui.Dialog>
    </Frame>
  );
}

show("Billing office", <Invoices />);
