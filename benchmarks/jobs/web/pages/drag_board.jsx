// A board of @hello-pangea/dnd, which follows the pointer itself.

import { DragDropContext, Draggable, Droppable } from "@hello-pangea/dnd";
import { useState } from "react";
import { show, useReport } from "../app.jsx";
import "../plain.css";

const BOARD = {
  "To do": ["Write release notes", "Fix login bug", "Update icons"],
  "In progress": ["Migrate database", "Review pricing"],
  Done: ["Order laptops"],
};

function Column({ name, cards }) {
  return (
    <Droppable droppableId={name}>
      {(list) => (
        <section
          aria-label={name}
          ref={list.innerRef}
          {...list.droppableProps}
          style={{ flex: 1, minHeight: 420, padding: 12, background: "#ebecf0" }}
        >
          <h2>{name}</h2>
          {cards.map((card, index) => (
            <Draggable key={card} draggableId={card} index={index}>
              {(it) => (
                <div
                  className="card"
                  ref={it.innerRef}
                  {...it.draggableProps}
                  {...it.dragHandleProps}
                >
                  {card}
                </div>
              )}
            </Draggable>
          ))}
          {list.placeholder}
        </section>
      )}
    </Droppable>
  );
}

function Board() {
  const [board, setBoard] = useState(BOARD);
  const columns = Object.entries(board);
  useReport(Object.fromEntries(columns.flatMap(([name, cards]) => cards.map((it) => [it, name]))));
  const drop = ({ source, destination }) => {
    if (!destination) return;
    const next = structuredClone(board);
    const [card] = next[source.droppableId].splice(source.index, 1);
    next[destination.droppableId].splice(destination.index, 0, card);
    setBoard(next);
  };
  return (
    <DragDropContext onDragEnd={drop}>
      <div style={{ display: "flex", gap: 16 }}>
        {columns.map(([name, cards]) => (
          <Column key={name} name={name} cards={cards} />
        ))}
      </div>
    </DragDropContext>
  );
}

show("Sprint board", <Board />);
