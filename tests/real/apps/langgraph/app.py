"""LangGraph: a graph of one model call, over Chat Completions."""

from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph

model = ChatOpenAI(model="small", temperature=0, max_tokens=30)


def reply(state):
    return {"messages": [model.invoke([("system", "Be brief."), *state["messages"]])]}


graph = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply").compile()


def answer(text):
    state = graph.invoke({"messages": [("user", f"What is the capital of {text}?")]})
    return state["messages"][-1].content
