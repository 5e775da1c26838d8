//! The MCP server that an engine starts. It opens no vault: each call goes to the run that started
//! the engine.

use notegraph_agent::run::agent_tools;
use notegraph_llm::engines::relay::Relay;
use notegraph_ops::{Audience, Effect};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::{describe, listed, server};

pub(crate) struct Relayed(pub Relay);

impl ServerHandler for Relayed {
    fn get_info(&self) -> ServerConfig {
        server()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let effect = |name: &str| {
            let tool = agent_tools().iter().find(|tool| tool.name == name);
            tool.map_or(Effect::change(Audience::Agent), |tool| tool.effect)
        };
        Ok(listed(
            self.0
                .tools
                .iter()
                .map(|tool| describe(tool.clone(), effect(&tool.name)))
                .collect(),
            &context,
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = self
            .0
            .call(&request.name, request.arguments.unwrap_or_default().into())
            .await;
        let result = result.map_err(|error| {
            ErrorData::internal_error(format!("the run has ended: {error}"), None)
        })?;
        let content = vec![ContentBlock::text(result.content)];
        Ok(if result.is_error {
            CallToolResult::error(content)
        } else {
            CallToolResult::success(content)
        }
        .into())
    }
}
